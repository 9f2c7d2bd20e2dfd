import type { StepRecord } from "../core/records.js";
import type { Execution } from "./execution.js";
import { runLogger } from "./run-logger.js";
import { onNotesCommitted } from "./workspace.js";

/** Tells listeners, the log and the workspace of a row that has been committed. */
export function announce(execution: Execution, { name, status, durationMs, detail }: StepRecord): void {
  execution.emit({ type: "step_finished", step: name, status, durationMs });
  runLogger(execution, name).debug({ status, durationMs }, "step finished");
  if (detail.notes) onNotesCommitted(execution);
}
