import type { StepRecord } from "./records.js";
import type { RunResult } from "./result.js";

/** What the runs in this process are doing. */
export type RunEvent = { runId: string; rootId: string; skill: string } & (
  | { type: "run_started"; resumed: boolean }
  | { type: "step_started"; step: string; attempt: number }
  | { type: "step_finished"; step: string; status: StepRecord["status"]; durationMs: number }
  /** The run ended, or parked on a question. */
  | { type: "run_settled"; version: string; status: RunResult["status"] }
);

export type RunListener = (event: RunEvent) => void;
