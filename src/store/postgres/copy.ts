import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { SkillError } from "../../core/errors.js";
import type { Parameter, Statement, StatementResult } from "../database.js";
import { openSqlite } from "../sqlite.js";
import { parseAddress } from "./address.js";
import { Connections } from "./connections.js";
import { loadPeer } from "./errors.js";
import { migrate } from "./migrate.js";

const BATCH_ROWS = 1000;
const BATCH_BYTES = 8 * 2 ** 20;

type Run = (...statements: Statement[]) => Promise<StatementResult[]>;

/**
 * Copies every table of a SQLite store into an empty Postgres store, and gives each one's number of rows.
 * It is one transaction, so no worker sees a run without its steps, and a failure leaves nothing behind.
 */
export async function copyStore(path: string, url: string): Promise<Record<string, number>> {
  const address = parseAddress(url);
  if (!existsSync(path)) throw new SkillError("invalid_store", `There is no store at ${path}.`);
  await requireIdle(path);
  const connections = new Connections((await loadPeer(import("pg"))).default, address, 1);
  const source = new Sqlite(path);
  try {
    await migrate(connections, address);
    source.exec("BEGIN");
    const listing = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%' ORDER BY name";
    const tables = source.prepare(listing).pluck().all() as string[];
    const version = source.pragma("data_version", { simple: true });
    return await connections.transaction(async (run) => {
      for (const table of tables) {
        const [found] = await run([`SELECT 1 FROM "${table}" LIMIT 1`]);
        if (found?.rows.length === 0) continue;
        const advice = "Copy into a new database or schema, before anything else uses it.";
        throw new SkillError("copy_refused", `The store ${address.label} already has rows in ${table}. ${advice}`);
      }
      const copied: Record<string, number> = {};
      for (const table of tables) copied[table] = await copyTable(source, table, run);
      source.exec("COMMIT");
      if (source.pragma("data_version", { simple: true }) !== version) throw inUse(path);
      return copied;
    });
  } finally {
    source.close();
    await connections.close();
  }
}

const inUse = (path: string): SkillError =>
  new SkillError("copy_refused", `The store ${path} is in use. Stop its workers and services, then copy it.`);

/** Opening it also checks that the file is a store, and brings it to this version's format. */
async function requireIdle(path: string): Promise<void> {
  const database = await openSqlite(path);
  const held = await database
    .read(`SELECT 1 FROM runs WHERE status = 'running' AND lease_until > ${database.dialect.now} LIMIT 1`)
    .finally(() => database.close());
  if (held.length > 0) throw inUse(path);
}

async function copyTable(source: Sqlite.Database, table: string, run: Run): Promise<number> {
  const select = source.prepare<[], Parameter[]>(`SELECT * FROM "${table}"`).raw();
  const columns = select.columns().map(({ name }) => `"${name}"`);
  const insert = `INSERT INTO "${table}" (${columns}) VALUES (${columns.map(() => "?")})`;
  const written = new Checksum();
  const batch: Statement[] = [];
  let sentBytes = 0;
  for (const row of select.iterate()) {
    written.add(row);
    if (batch.push([insert, ...row]) < BATCH_ROWS && written.bytes - sentBytes < BATCH_BYTES) continue;
    await run(...batch.splice(0));
    sentBytes = written.bytes;
  }
  await run(...batch, [`DECLARE copied CURSOR FOR SELECT ${columns} FROM "${table}"`]);

  const read = new Checksum();
  const fetch = `FETCH ${Math.min(BATCH_ROWS, Math.ceil(BATCH_BYTES / written.largestRow))} FROM copied`;
  for (let before = -1; read.rows > before; ) {
    before = read.rows;
    for (const row of (await run([fetch]))[0]?.rows ?? []) read.add(Object.values(row) as Parameter[]);
  }
  if (read.sum !== written.sum) {
    const counts = `${written.rows} rows written, ${read.rows} read back`;
    throw new SkillError(
      "store_corrupt",
      `The copy of ${table} differs from the original (${counts}). Nothing was kept.`,
    );
  }
  await run(["CLOSE copied"], [`ANALYZE "${table}"`]);
  return written.rows;
}

/** Covers every value of every row, in whatever order the rows come. */
class Checksum {
  sum = 0n;
  rows = 0;
  bytes = 0;
  largestRow = 1;

  add(row: readonly Parameter[]): void {
    const hash = createHash("sha256");
    let size = 0;
    for (const value of row) {
      const content = value instanceof Uint8Array ? value : String(value);
      hash.update(`${typeof value} ${content.length} `).update(content);
      size += content.length;
    }
    this.sum += BigInt(`0x${hash.digest("hex")}`);
    this.rows++;
    this.bytes += size;
    this.largestRow = Math.max(this.largestRow, size);
  }
}
