import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { SkillError } from "../../core/errors.js";
import type { Database, Parameter, Statement, StatementResult } from "../database.js";
import { SharedCommits } from "../shared-commits.js";
import type { Address } from "./address.js";
import { Connections } from "./connections.js";
import { dialect } from "./dialect.js";
import { loadPeer } from "./errors.js";
import { migrate } from "./migrate.js";

// With several commits under way, this process and the server work at the same time.
const LANES = 4;
const WRITES_PER_LANE = 24;
const READERS = 4;
const PATIENCE_MS = 30_000;
const RETRY_MS = 100;
const DAY_MS = 86_400_000;

/** Numbers its commits in the `writers` table, so that it can ask whether one of them happened. */
interface Writer {
  id: string;
  commits: number;
}

// A retired writer's commit, still on its way, breaks NOT NULL here and so can never land.
const COUNT_COMMIT = `INSERT INTO writers (id, commits, seen_at) VALUES (?, ?, ${dialect.now}) ON CONFLICT (id)
  DO UPDATE SET commits = CASE WHEN NOT writers.retired THEN excluded.commits END, seen_at = excluded.seen_at`;
const RETIRE = `INSERT INTO writers (id, commits, seen_at, retired) VALUES (?, 0, ${dialect.now}, TRUE)
  ON CONFLICT (id) DO UPDATE SET retired = TRUE, seen_at = excluded.seen_at RETURNING commits`;
const FORGET_WRITERS = `DELETE FROM writers WHERE id IN
  (SELECT id FROM writers WHERE seen_at < ${dialect.now} - ${DAY_MS} FOR UPDATE SKIP LOCKED)`;

export async function openPostgres(address: Address): Promise<Database> {
  const { default: driver } = await loadPeer(import("pg"));
  // Two pools, so that slow reads cannot hold up the renewal of leases.
  const database = new PostgresDatabase(
    new Connections(driver, address, READERS),
    new Connections(driver, address, LANES),
  );
  try {
    await migrate(database.writing, address);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** Waits out a restart or a failover, and makes each write once. */
class PostgresDatabase implements Database {
  readonly dialect = dialect;
  readonly writing: Connections;
  readonly #reading: Connections;
  readonly #commits = new SharedCommits((writes) => this.#commit(writes), LANES, WRITES_PER_LANE);
  readonly #idleWriters: Writer[] = [];
  #outage: { since: number; seenAt: number } | undefined;

  constructor(reading: Connections, writing: Connections) {
    this.#reading = reading;
    this.writing = writing;
  }

  async read<Row>(sql: string, ...parameters: Parameter[]): Promise<Row[]> {
    return (await this.#repeatable(this.#reading, [sql, ...parameters])) as Row[];
  }

  write(...statements: Statement[]): Promise<StatementResult[]> {
    return this.#commits.write(statements);
  }

  sweep(...statements: Statement[]): Promise<StatementResult[]> {
    return this.#commits.write(statements, true);
  }

  async close(): Promise<void> {
    await this.#commits.idle();
    await Promise.all([this.#reading.close(), this.writing.close()]);
  }

  async #commit(writes: readonly (readonly Statement[])[]): Promise<StatementResult[][]> {
    const statements = writes.flat();
    for (const began = performance.now(); ; ) {
      const results = await this.#tryOnce(statements);
      if (Array.isArray(results)) return writes.map((write) => results.splice(0, write.length));
      // Refusing a shared commit has its writes tried one by one, so only the one that must wait does.
      if (results.code === "store_busy" && writes.length > 1) throw new SkillError("store_refused", results.message);
      await this.#waitOrThrow(results, began);
    }
  }

  /** Gives an error only if nothing was written. */
  async #tryOnce(statements: Statement[]): Promise<StatementResult[] | SkillError> {
    const writer = this.#idleWriters.pop() ?? { id: randomUUID(), commits: 0 };
    const preface: Statement[] = [[COUNT_COMMIT, writer.id, ++writer.commits]];
    if (writer.commits === 1) preface.push([FORGET_WRITERS]);
    const sent = await this.writing.send([...preface, ...statements]);
    if (sent.error && sent.inDoubt) {
      const [row] = await this.#repeatable(this.writing, [RETIRE, writer.id]);
      if (row?.commits !== writer.commits) return sent.error;
      if (sent.results) return sent.results.slice(preface.length);
      throw new SkillError("store_unavailable", `${sent.error.message} The write was saved, but its result was lost.`);
    }
    this.#idleWriters.push(writer);
    if (sent.error) return sent.error;
    this.#outage = undefined;
    return sent.results.slice(preface.length);
  }

  /** For a statement that does no harm if it runs twice. */
  async #repeatable(connections: Connections, statement: Statement): Promise<Record<string, unknown>[]> {
    for (const began = performance.now(); ; ) {
      const { results, error } = await connections.send([statement]);
      if (!error) {
        this.#outage = undefined;
        return results[0]?.rows ?? [];
      }
      await this.#waitOrThrow(error, began);
    }
  }

  async #waitOrThrow(error: SkillError, began: number): Promise<void> {
    const now = performance.now();
    let since = began;
    if (error.code === "store_unavailable") {
      // Calls share one outage's patience. Otherwise each in a queue would wait for all of it in turn.
      if (this.#outage && now - this.#outage.seenAt < PATIENCE_MS) since = Math.min(since, this.#outage.since);
      this.#outage = { since, seenAt: now };
    } else if (error.code !== "store_busy") throw error;
    if (now - since > PATIENCE_MS) throw error;
    await sleep(Math.random() * 2 * RETRY_MS);
  }
}
