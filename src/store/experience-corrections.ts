import type { Correction, Scope } from "../experience/types.js";
import type { Database } from "./database.js";
import { whereEqual } from "./experience-filter.js";

interface CorrectionRow {
  run_id: string;
  tenant: string;
  skill: string;
  version: string;
  step: string;
  made_by: string;
  made_at: number;
  reason: string | null;
  answer: string;
  basis: string;
}

const toCorrection = (row: CorrectionRow): Correction => ({
  runId: row.run_id,
  tenant: row.tenant || undefined,
  skill: row.skill,
  version: row.version,
  step: row.step,
  ...JSON.parse(row.basis),
  answer: JSON.parse(row.answer),
  reason: row.reason ?? undefined,
  by: row.made_by,
  at: new Date(row.made_at),
});

export async function findCorrection(database: Database, question: string): Promise<Correction | undefined> {
  const rows = await database.read<CorrectionRow>("SELECT * FROM corrections WHERE question = ?", question);
  return rows.map(toCorrection)[0];
}

/** The latest 1,000, newest first. */
export async function listCorrections(
  database: Database,
  { skill, tenant, step, runId }: Scope & { step?: string; runId?: string },
): Promise<Correction[]> {
  const [where, ...values] = whereEqual({ skill, tenant, step, run_id: runId });
  const sql = `SELECT * FROM corrections WHERE ${where} ORDER BY made_at DESC, run_id DESC LIMIT 1000`;
  return (await database.read<CorrectionRow>(sql, ...values)).map(toCorrection);
}

/** Replaces any earlier correction of the question, and forgets the answer that it corrects. */
export async function saveCorrection(
  database: Database,
  question: string,
  fingerprint: string | undefined,
  { runId, tenant, skill, version, step, by, at, reason, answer, ...basis }: Correction,
): Promise<void> {
  await database.write(
    [
      `INSERT INTO corrections (question, run_id, tenant, skill, version, step, made_by, made_at, reason, answer, basis)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (question) DO UPDATE SET run_id = excluded.run_id, version = excluded.version, basis = excluded.basis,
         made_by = excluded.made_by, made_at = excluded.made_at, reason = excluded.reason, answer = excluded.answer`,
      question,
      runId,
      tenant ?? "",
      skill,
      version,
      step,
      by,
      at.getTime(),
      reason ?? null,
      JSON.stringify(answer),
      JSON.stringify(basis),
    ],
    ["DELETE FROM decisions WHERE fingerprint = ?", fingerprint ?? ""],
  );
}

export async function deleteCorrections(database: Database, runId: string, step: string): Promise<Correction[]> {
  const [deleted] = await database.write([
    "DELETE FROM corrections WHERE run_id = ? AND step = ? RETURNING *",
    runId,
    step,
  ]);
  return ((deleted?.rows ?? []) as unknown as CorrectionRow[]).map(toCorrection);
}
