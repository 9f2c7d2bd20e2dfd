import type { StepRecord } from "../core/records.js";
import type { Database } from "./database.js";
import { whereEqual } from "./experience-filter.js";

/** A step's row, without its output, and the run that it belongs to. */
export interface PastStep extends Pick<StepRecord, "name" | "status" | "durationMs" | "attempts" | "detail"> {
  runId: string;
  version: string;
  tenant?: string;
}

const PAGE = 100;

/** The steps of a skill's latest runs, newest first, a page of runs at a time. */
export async function* pastSteps(
  database: Database,
  of: { skill: string; tenant?: string },
  mostRuns: number,
): AsyncGenerator<PastStep> {
  const [where, ...values] = whereEqual(of);
  // No id reaches this, in any collation.
  for (let before = "zzzzzzzzz", left = mostRuns; left > 0; left -= PAGE) {
    const runs = await database.read<{ id: string; version: string; tenant: string }>(
      `SELECT id, version, tenant FROM runs WHERE ${where} AND id < ? ORDER BY id DESC LIMIT ?`,
      ...values,
      before,
      Math.min(left, PAGE),
    );
    const byId = new Map(runs.map((run) => [run.id, run]));
    const rows = await database.read<Omit<PastStep, "detail"> & { detail: string | null }>(
      `SELECT run_id AS "runId", name, status, duration_ms AS "durationMs", attempts, detail FROM steps
       WHERE run_id IN ${database.dialect.list} ORDER BY run_id DESC, seq DESC`,
      JSON.stringify([...byId.keys()]),
    );
    for (const row of rows) {
      const { version = "", tenant } = byId.get(row.runId) ?? {};
      yield { ...row, version, tenant: tenant || undefined, detail: JSON.parse(row.detail ?? "{}") };
    }
    if (runs.length < PAGE) return;
    before = runs.at(-1)?.id ?? "";
  }
}
