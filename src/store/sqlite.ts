import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import type BetterSqlite from "better-sqlite3";
import { messageOf, SkillError } from "../core/errors.js";
import type { Database, Dialect, Parameter, Statement, StatementResult } from "./database.js";
import { FORMAT_VERSION, MIGRATIONS } from "./schema.js";
import { SharedCommits } from "./shared-commits.js";

const APPLICATION_ID = 0x536b5772;
// SQLite waits for a lock by blocking the thread, so it waits briefly and the rest is done here.
const BLOCKING_WAIT_MS = 10;
const LONGEST_WAIT_MS = 60_000;

const dialect: Dialect = {
  name: "sqlite",
  now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
  list: "(SELECT value FROM json_each(?))",
  lockRows: "",
  bytes: "BLOB",
};

export async function openSqlite(path: string): Promise<Database> {
  const Sqlite: typeof BetterSqlite = createRequire(import.meta.url)("better-sqlite3");
  const connection = await whenUnlocked(path, () => {
    if (path !== ":memory:") makeFolder(dirname(path));
    const opened = new Sqlite(path, { timeout: BLOCKING_WAIT_MS });
    try {
      prepareFile(opened, path);
      return opened;
    } catch (error) {
      opened.close();
      throw error;
    }
  });

  const prepared = new Map<string, BetterSqlite.Statement>();
  const prepare = (sql: string): BetterSqlite.Statement => {
    let statement = prepared.get(sql);
    if (!statement) {
      statement = connection.prepare(sql);
      prepared.set(sql, statement);
    }
    return statement;
  };
  const execute = ([sql, ...parameters]: Statement): StatementResult => {
    const statement = prepare(sql);
    if (!statement.reader) return { changes: statement.run(...parameters).changes, rows: [] };
    const rows = statement.all(...parameters) as Record<string, unknown>[];
    return { changes: rows.length, rows };
  };
  const transact = connection.transaction((writes: readonly (readonly Statement[])[]) =>
    writes.map((statements) => statements.map(execute)),
  ).immediate;
  const commits = new SharedCommits((writes) => whenUnlocked(path, () => transact(writes)));

  return {
    dialect,
    read: <Row>(sql: string, ...parameters: Parameter[]) =>
      whenUnlocked(path, () => prepare(sql).all(...parameters) as Row[]),
    write: (...statements) => commits.write(statements),
    sweep: (...statements) => commits.write(statements),
    async close() {
      await commits.idle();
      connection.close();
    },
  };
}

function makeFolder(folder: string): void {
  // Runs hold users' data, so the folder is the owner's alone.
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const ignoreFile = join(folder, ".gitignore");
  if (basename(folder) === ".skillwright" && !existsSync(ignoreFile)) writeFileSync(ignoreFile, "*\n");
}

function prepareFile(connection: BetterSqlite.Database, path: string): void {
  // The format is read before anything is written, so a file that we refuse stays as it was.
  const format = connection.transaction(readFormat)(connection, path);
  connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  if (format === FORMAT_VERSION) return;
  connection
    .transaction(() => {
      for (const migration of MIGRATIONS.slice(readFormat(connection, path))) connection.exec(migration(dialect));
      connection.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${FORMAT_VERSION}`);
    })
    .immediate();
}

function readFormat(connection: BetterSqlite.Database, path: string): number {
  const pragma = (name: string): number => connection.pragma(name, { simple: true }) as number;
  if (pragma("application_id") !== APPLICATION_ID && pragma("schema_version") !== 0) {
    throw new SkillError("store_foreign", `${path} is another program's database. Give Skillwright a file of its own.`);
  }
  const format = pragma("user_version");
  if (format <= FORMAT_VERSION) return format;
  throw new SkillError(
    "store_too_new",
    `The store ${path} has format ${format}, newer than this Skillwright's ${FORMAT_VERSION}. Upgrade the package.`,
  );
}

async function whenUnlocked<T>(path: string, work: () => T): Promise<T> {
  for (let waited = 0; ; waited += 2 * BLOCKING_WAIT_MS) {
    try {
      return work();
    } catch (cause) {
      const error = explain(cause, path);
      if (error.code !== "store_busy" || waited >= LONGEST_WAIT_MS) throw error;
      await new Promise((resolve) => setTimeout(resolve, Math.random() * 2 * BLOCKING_WAIT_MS));
    }
  }
}

const CAUSES: readonly [systemCode: RegExp, code: string, advice: string][] = [
  [
    /^SQLITE_(BUSY|LOCKED|PROTOCOL)/,
    "store_busy",
    "stayed locked for a minute. Look for a frozen process that has it open",
  ],
  [
    /^(SQLITE_FULL|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT)/,
    "store_full",
    "is on a full disk. Free some space; unfinished runs can then go on",
  ],
  [
    /^(SQLITE_(READONLY|CANTOPEN|PERM)|EACCES|EROFS|EPERM|ENOTDIR|EEXIST)/,
    "store_read_only",
    "cannot be written: it or its folder is read-only or not accessible. Mend that, or set SKILLWRIGHT_STORE to another path",
  ],
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    "store_corrupt",
    "is corrupt, or is not a database. Restore a backup, or move it aside to start afresh",
  ],
  [/^SQLITE_IOERR/, "store_unavailable", "could not be read or written. Check the disk, its free space and its quota"],
];

function explain(cause: unknown, path: string): SkillError {
  if (cause instanceof SkillError) return cause;
  if (/locate the bindings file|NODE_MODULE_VERSION/.test(messageOf(cause))) {
    const advice =
      "Allow its install script if your package manager blocks those, then run: npm rebuild better-sqlite3";
    return new SkillError("store_driver", `better-sqlite3 is not built for this version of Node. ${advice}`, { cause });
  }
  const systemCode = String((cause as { code?: string }).code);
  const [, code = "store_refused", advice = "refused a statement"] =
    CAUSES.find(([test]) => test.test(systemCode)) ?? [];
  return new SkillError(code, `The store ${path} ${advice} (${messageOf(cause)}).`, { cause });
}
