import type { Database, Statement, StatementResult } from "./database.js";

// How long another process's change can go unseen. A read of Postgres is a round trip, so it is rarer.
const TRUSTED_MS = { sqlite: 10, postgres: 250 };

const REVISE: Statement = [
  "INSERT INTO marks (name, value) VALUES ('revision', 1) ON CONFLICT (name) DO UPDATE SET value = marks.value + 1",
];

let changesInThisProcess = 0;

/** Changes lessons or rollouts, so that every process drops what it has cached of them. */
export async function writeRevision(database: Database, ...statements: Statement[]): Promise<StatementResult[]> {
  // Coming first, its row lock puts these writes in single file, which makes a count in a condition reliable.
  const [, ...results] = await database.write(REVISE, ...statements);
  changesInThisProcess++;
  return results;
}

/** Gives a function that counts the changes to lessons and rollouts. It is cheap enough for every start. */
export function watchRevision(database: Database): () => Promise<number> {
  let last: { revision: Promise<number>; until: number; changes: number } | undefined;
  const read = async (): Promise<number> => {
    try {
      return (await database.read<{ value: number }>("SELECT value FROM marks WHERE name = 'revision'"))[0]?.value ?? 0;
    } catch (error) {
      last = undefined;
      throw error;
    }
  };
  return () => {
    const now = performance.now();
    if (last && now < last.until && last.changes === changesInThisProcess) return last.revision;
    const revision = read();
    last = { revision, until: now + TRUSTED_MS[database.dialect.name], changes: changesInThisProcess };
    return revision;
  };
}

/** True for only one caller in each `everyMs`, across all processes. */
export async function takeTurn(database: Database, name: string, now: number, everyMs: number): Promise<boolean> {
  const [taken] = await database.write([
    `INSERT INTO marks (name, value) VALUES (?, ?)
     ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE marks.value <= ?`,
    name,
    now,
    now - everyMs,
  ]);
  return taken?.changes === 1;
}
