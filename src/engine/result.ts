import { artifactsOf } from "../core/artifacts.js";
import type { Outcome, Pause, RunRecord } from "../core/records.js";
import type { RunResult } from "../core/result.js";
import type { Ending } from "../core/store.js";
import type { StoredValue } from "../core/values.js";
import type { Progress } from "./progress.js";

/** The result that a run's rows give, or undefined while it is queued or running. */
export function resultOf(run: RunRecord, progress: Progress): RunResult | undefined {
  if (run.status === "queued" || run.status === "running") return undefined;
  if (run.status === "need_human_input") return run.pause && waitingResult(run, run.pause, progress);
  return endedResult(run.id, run.status, run.outcome ?? {}, progress);
}

export function waitingResult(run: RunRecord, pause: Pause, progress: Progress): RunResult {
  const risks = [...progress.risks(), ...(pause.step.detail.risks ?? [])];
  return { status: "need_human_input", artifacts: {}, risks, runId: run.id, question: pause.questions[0] };
}

export function endedResult(
  runId: string,
  status: Ending["status"],
  outcome: Outcome,
  progress: Progress,
  stored?: StoredValue,
): RunResult {
  const artifacts = artifactsOf(outcome, progress.rows, stored);
  const risks = [...progress.risks(), ...(outcome.risks ?? [])];
  if (status !== "failed") return { status, artifacts, risks, runId };
  return { status, artifacts, risks, runId, error: outcome.error ?? { code: "stopped", message: "The run failed." } };
}
