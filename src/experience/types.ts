import type { JsonSchema } from "../core/schema.js";

/** Narrows a listing. Without `tenant`, it covers every tenant. */
export interface Scope {
  skill?: string;
  tenant?: string;
}

/** A question that was put to a decision point. It holds all that a replay needs. */
export interface DecisionCase {
  runId: string;
  tenant?: string;
  skill: string;
  version: string;
  step: string;
  criteria: string;
  evidence: string;
  schema: JsonSchema;
  /** What the run got. */
  given: unknown;
}

/** A person's right answer. It is a test case too, and outlives its run. */
export interface Correction extends DecisionCase {
  answer: unknown;
  reason?: string;
  by: string;
  at: Date;
}

export interface CorrectOptions {
  by?: string;
  /** Why this answer is right. */
  reason?: string;
  /** A rule for later runs, in place of the lesson that is derived from the correction. `false` makes none. */
  lesson?: string | false;
}

export interface Lesson {
  id: string;
  skill: string;
  tenant?: string;
  /** Without one, it is for every decision and agent step. */
  step?: string;
  text: string;
  status: "proposed" | "active" | "withdrawn";
  /** Where its wording came from: a fixed sentence for that kind of evidence, a person, or a model's draft. */
  origin: "correction" | "error" | "slow" | "flip" | "person" | "draft";
  /** Advice for the "maintainer" is listed, and goes into no prompt. */
  audience: "model" | "maintainer";
  /** Whether a person has promoted it to every tenant. */
  shared: boolean;
  /** The runs that are its evidence: the latest ten. */
  runs: string[];
  /** The last change: who made it, or how the trial went. */
  note: string;
  createdAt: Date;
}

export interface NewLesson {
  text: string;
  /** The runs that show the need for it. They give its skill and tenant. */
  runs: readonly string[];
  step?: string;
  by?: string;
}

export interface DraftOptions {
  skill: string;
  tenant?: string;
  model?: string;
  /** Shows the drafting model the cases' evidence too. Only a person can then accept the draft. */
  withEvidence?: boolean;
}

export interface EvalOptions extends Scope {
  step?: string;
  /** How often each case is asked. Default 5. */
  times?: number;
  /** The most cases of each kind, corrected and recorded, for a decision point. Default 20. */
  cases?: number;
  /** A model to try in place of the step's. */
  model?: string;
  /** Criteria to try in place of the recorded ones. Needs `skill` and `step`. */
  criteria?: string;
  /** Has this version's decision method build each question anew from the run's stored data. Needs `skill`. */
  version?: string;
  /** `false` leaves the active lessons out. */
  lessons?: boolean;
}

export interface ReplayedCase {
  runId: string;
  tenant?: string;
  /** The choices that came back, the most common first. */
  answers: { answer: unknown; count: number }[];
  /** What the run got. */
  given: unknown;
  /** A person's answer, if there is one. */
  expected?: unknown;
  /** How many answers made the choices of `expected`. */
  right?: number;
  /** Whether its answers differ from each other. */
  flips: boolean;
  /** Whether its most common answer differs from what the run got. */
  changed: boolean;
  /** Why each sample that gave no answer failed. */
  errors: string[];
}

export interface DecisionPointEval {
  skill: string;
  version: string;
  step: string;
  model: string;
  /** The share of answers that match their case's most common one. Absent when no case got two answers. */
  agreement?: number;
  /** The share of samples that match a person's answer. Absent when no case has one. */
  accuracy?: number;
  tokens: number;
  cases: ReplayedCase[];
}
