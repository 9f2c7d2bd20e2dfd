import type { JsonSchema } from "./schema.js";

export interface Risk {
  code: string;
  severity: "low" | "medium" | "high";
  message: string;
}

export interface RunError {
  code: string;
  message: string;
  /** The step that failed, when one did. */
  step?: string;
  /** The file and line where an error that no skill meant to throw came from. */
  at?: string;
}

export interface Question {
  /** Pass it to `answer` to be sure that the answer goes to this question and not a later one. */
  id: string;
  /** The run that asks: a child's, when the question rose to its parent. */
  runId: string;
  step: string;
  text: string;
  schema: JsonSchema;
  deadline?: string;
}

type Common = { runId: string; risks: Risk[] };
type Partly = Common & { artifacts: Record<string, unknown> };

export type RunResult<Artifacts = Record<string, unknown>> =
  | (Common & { status: "success"; artifacts: Artifacts })
  | (Partly & { status: "need_human_input"; question: Question })
  | (Partly & { status: "failed"; error: RunError })
  | (Partly & { status: "cancelled" });

export type RunStatus = RunResult["status"] | "queued" | "running";
