import type { Outcome, StepRecord } from "./records.js";
import { StoredValue } from "./values.js";

/** A fresh copy of an ended run's artifacts, from its outcome and the outputs that it refers to. */
export function artifactsOf(
  outcome: Outcome,
  rows: readonly StepRecord[],
  own = new StoredValue(outcome.artifacts ?? "{}"),
): Record<string, unknown> {
  const artifacts = own.read<Record<string, unknown>>();
  for (const [name, { step, field }] of Object.entries(outcome.fromSteps ?? {})) {
    artifacts[name] = rows.findLast((row) => row.name === step && row.status === "done")?.output?.read(field);
  }
  return artifacts;
}
