import type { Stop } from "../core/instructions.js";
import type { Pause } from "../core/records.js";

/** What came of a step, once any instruction that it returned has been carried out. */
export type StepOutcome =
  | { kind: "output"; value: unknown }
  | { kind: "sent_back" }
  | { kind: "stop"; stop: Stop }
  | { kind: "pause"; pause: Omit<Pause, "step"> };
