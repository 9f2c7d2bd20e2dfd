import type { RunRecord } from "../core/records.js";

export type TraceSubject = { kind: "run"; run: RunRecord } | { kind: "step"; run: RunRecord; step: string };

/** Does `work` inside a span for `subject`. */
export function traced<T>(_subject: TraceSubject, work: () => Promise<T>): Promise<T> {
  return work();
}
