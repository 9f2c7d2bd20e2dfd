import type { Lease } from "../core/store.js";
import type { Database } from "./database.js";

const PRUNE_BATCH = 5000;

/** What is remembered of a question. It holds no evidence. */
export interface Memory {
  answer?: unknown;
  /** The votes were split, and no person has answered yet. */
  split?: true;
  reason: string;
  temperature: number | null;
  votes?: unknown[];
}

export interface Remembered extends Memory {
  runId: string;
  usedAt: number;
  /** The stored form, by which to forget exactly this answer. */
  text: string;
}

/** The decision memory. A row with no `memory` is a claim, which lasts as long as its run's lease. */
export class MemoryTable {
  readonly #database: Database;
  readonly #claimHolds: string;

  constructor(database: Database) {
    this.#database = database;
    this.#claimHolds = `EXISTS (SELECT 1 FROM runs
      WHERE runs.id = decisions.run_id AND runs.lease = decisions.lease AND runs.lease_until >= ${database.dialect.now})`;
  }

  /** Gives "claimed" while another live run is asking the model. */
  async find(fingerprint: string, { token }: Lease): Promise<Remembered | "claimed" | undefined> {
    const [row] = await this.#database.read<{ run_id: string; used_at: number; memory: string | null }>(
      `SELECT run_id, used_at, memory FROM decisions
       WHERE fingerprint = ? AND (memory IS NOT NULL OR (lease <> ? AND ${this.#claimHolds}))`,
      fingerprint,
      token,
    );
    if (!row) return undefined;
    if (row.memory === null) return "claimed";
    return { ...JSON.parse(row.memory), runId: row.run_id, usedAt: row.used_at, text: row.memory };
  }

  async claim(fingerprint: string, { runId, token }: Lease, at: number): Promise<boolean> {
    const [claimed] = await this.#database.write([
      `INSERT INTO decisions (fingerprint, run_id, lease, used_at) VALUES (?, ?, ?, ?)
       ON CONFLICT (fingerprint) DO UPDATE SET run_id = excluded.run_id, lease = excluded.lease, used_at = excluded.used_at
       WHERE decisions.memory IS NULL AND (decisions.lease = excluded.lease OR NOT ${this.#claimHolds})`,
      fingerprint,
      runId,
      token,
      at,
    ]);
    return claimed?.changes === 1;
  }

  async release(fingerprint: string, { token }: Lease): Promise<void> {
    await this.#database.write(["DELETE FROM decisions WHERE fingerprint = ? AND lease = ?", fingerprint, token]);
  }

  /** The first answer stands, whoever holds the claim. Only a person's answer replaces a split vote. */
  async save(fingerprint: string, runId: string, memory: Memory, at: number, byPerson = false): Promise<boolean> {
    const [saved] = await this.#database.write([
      `INSERT INTO decisions (fingerprint, run_id, used_at, split, memory) VALUES (?, ?, ?, ?, ?)
       ON CONFLICT (fingerprint) DO UPDATE SET run_id = excluded.run_id, lease = NULL, used_at = excluded.used_at,
         split = excluded.split, memory = excluded.memory
       WHERE decisions.memory IS NULL ${byPerson ? "OR decisions.split = 1" : ""}`,
      fingerprint,
      runId,
      at,
      memory.split ? 1 : 0,
      JSON.stringify(memory),
    ]);
    return saved?.changes === 1;
  }

  async touch(fingerprint: string, at: number): Promise<void> {
    await this.#database.write(["UPDATE decisions SET used_at = ? WHERE fingerprint = ?", at, fingerprint]);
  }

  async forget(fingerprint: string, { text }: Remembered): Promise<void> {
    await this.#database.write(["DELETE FROM decisions WHERE fingerprint = ? AND memory = ?", fingerprint, text]);
  }
}

/** Forgets the answers that no run has used since `time`: an answer or its reason can quote the evidence. */
export async function pruneMemory(database: Database, time: number): Promise<void> {
  const sql = `DELETE FROM decisions WHERE fingerprint IN
    (SELECT fingerprint FROM decisions WHERE used_at < ? LIMIT ${PRUNE_BATCH})`;
  while ((await database.write([sql, time]))[0]?.changes === PRUNE_BATCH);
}
