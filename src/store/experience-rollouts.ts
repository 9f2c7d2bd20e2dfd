import type { Database } from "./database.js";
import { writeRevision } from "./experience-marks.js";

/** The last thing that was done to a version. */
export interface VersionState {
  version: string;
  state: "canary" | "promoted" | "rolled_back";
  /** Only runs with a later id count toward a rollback. */
  afterRun: string;
  by: string;
  at: number;
  reason: string | null;
}

export function versionStates(database: Database, skill: string): Promise<VersionState[]> {
  return database.read(
    `SELECT version, state, after_run AS "afterRun", made_by AS "by", made_at AS "at", reason
     FROM rollouts WHERE skill = ?`,
    skill,
  );
}

/** With `ifAfterRun`, it does nothing if the version has been changed since that state was read. */
export async function setVersionState(
  database: Database,
  skill: string,
  { version, state, afterRun, by, at, reason }: VersionState,
  ifAfterRun?: string,
): Promise<boolean> {
  const [set] = await writeRevision(database, [
    `INSERT INTO rollouts (skill, version, state, after_run, made_by, made_at, reason) VALUES (?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (skill, version) DO UPDATE SET state = excluded.state, after_run = excluded.after_run,
       made_by = excluded.made_by, made_at = excluded.made_at, reason = excluded.reason
     ${ifAfterRun === undefined ? "" : "WHERE rollouts.after_run = ?"}`,
    ...[skill, version, state, afterRun, by, at, reason],
    ...(ifAfterRun === undefined ? [] : [ifAfterRun]),
  ]);
  return set?.changes === 1;
}

export interface RunOutcome {
  id: string;
  version: string;
  status: string;
}

/** Newest first. */
export function recentOutcomes(database: Database, skill: string, limit: number): Promise<RunOutcome[]> {
  return database.read("SELECT id, version, status FROM runs WHERE skill = ? ORDER BY id DESC LIMIT ?", skill, limit);
}
