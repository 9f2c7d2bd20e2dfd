import type { Stop } from "../core/instructions.js";
import type { Pause } from "../core/records.js";
import type { StoredValue } from "../core/values.js";

/** What came of a step, once any instruction that it returned has been carried out. */
export type StepOutcome =
  | { kind: "output"; value: unknown }
  | { kind: "stored"; output: StoredValue }
  | { kind: "sent_back" }
  | { kind: "stop"; stop: Stop }
  | { kind: "pause"; pause: Omit<Pause, "step"> };
