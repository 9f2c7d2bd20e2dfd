import type { Note, Trigger } from "./context.js";
import type { Usage } from "./model.js";
import type { Question, Risk, RunError, RunStatus } from "./result.js";
import type { JsonSchema } from "./schema.js";
import type { StoredValue } from "./values.js";

/** What a process must have to continue a run. */
export interface Pin {
  skill: string;
  version: string;
  steps: readonly string[];
  /** The services that the starting call brought. */
  services: readonly string[];
  /** Those of them that replaced the runtime's own, which must not stand in for them later. */
  overrides?: readonly string[];
}

export interface AppliedLesson {
  id: string;
  text: string;
  /** The step that it is for. Without one, it is for every decision and agent step. */
  step?: string;
}

/** What is fixed when a run starts. */
export interface RunSetting {
  trigger: Trigger;
  cwd: string;
  /** Of a keyed call's input as it was given, since a schema's defaults can differ from call to call. */
  inputDigest?: string;
  folders?: readonly string[];
  /** The run whose workspace this one uses, if not its own. */
  workspace?: string;
  /** What the runs that used that workspace left. Only a top-level run has it. */
  earlier?: { notes: Note[]; usedWorkspace: boolean };
  lessons?: readonly AppliedLesson[];
}

export interface RunRecord {
  id: string;
  pin: Pin;
  tenant?: string;
  key?: string;
  parentId?: string;
  /** The top of the run's tree: its own id, unless it is a child. */
  rootId: string;
  status: RunStatus;
  input: StoredValue;
  setting: RunSetting;
  pause?: Pause;
  answer?: Answer;
  outcome?: Outcome;
  /** Counts changes to the tree's children, so that a root doesn't park on stale news. */
  wakes: number;
  /** How often the run was taken from a process that stopped renewing its lease. */
  takeovers: number;
  createdAt: number;
  finishedAt?: number;
}

/** The basis of a decision. */
export interface DecisionRecord {
  source: "model" | "memory" | "fallback" | "person";
  /** As JSON, before the answer schema's transforms. */
  answer: unknown;
  reason: string;
  /** The model that was asked, even when the answer is a fallback's. */
  model: string;
  /** Null when none was sent. */
  temperature: number | null;
  durationMs: number;
  criteria: string;
  /** As the model saw it. */
  evidence: string;
  schema: JsonSchema;
  repaired?: boolean;
  /** Names the question in the decision memory. */
  fingerprint?: string;
  /** The run whose answer was recalled. */
  recalledFrom?: string;
  /** Each sample's answer, when the step takes votes. */
  votes?: unknown[];
}

export interface StepDetail {
  risks?: Risk[];
  notes?: Note[];
  /** Set if the step, or a child of it, asked for the workspace. */
  workspace?: true;
  /** Why each failed attempt failed, in order. */
  errors?: RunError[];
  usage?: Usage;
  decision?: DecisionRecord;
  question?: { text: string } & Answer;
  agent?: { model: string; turns: number; toolCalls: number; compactions: number; skills: string[] };
  children?: string[];
  /** Where a gate sent the run back to, and why. */
  backTo?: string;
  findings?: string[];
}

/** One row of a run's log. A step has several when it was sent back to, or failed and was retried. */
export interface StepRecord {
  /** The row's place in the log. */
  seq: number;
  name: string;
  status: "done" | "sent_back" | "stopped" | "failed";
  startedAt: number;
  durationMs: number;
  attempts: number;
  output?: StoredValue;
  detail: StepDetail;
}

/** Why a run is parked, with the row that its step will get. */
export interface Pause {
  kind: "ask" | "gate" | "vote" | "children";
  /** Every open question below the run for "children", and otherwise one. */
  questions: [Question, ...Question[]];
  step: Omit<StepRecord, "status" | "output">;
  /** The answer to take when the deadline passes. */
  default?: unknown;
}

export interface Answer {
  value?: unknown;
  by: string;
  at: number;
  expired?: boolean;
}

/** How a run ended. The steps' own risks stay in their rows. */
export interface Outcome {
  artifacts?: string;
  /** Artifacts that are a step's output, or a field of it, so that they are stored once. */
  fromSteps?: Record<string, { step: string; field?: string }>;
  risks?: Risk[];
  error?: RunError;
}

/** Totals of a finished run, kept on its row so that health needn't read the steps. */
export interface RunFigures {
  durationMs: number;
  tokens: number;
  decisions: number;
  fallbacks: number;
  questions: number;
}

export type RunSummary = Pick<RunRecord, "id" | "status" | "tenant" | "parentId" | "createdAt" | "finishedAt"> & {
  skill: string;
  version: string;
  trigger: Trigger;
  question?: Question;
};

export interface RunFilter {
  skill?: string;
  status?: RunStatus;
  tenant?: string;
  /** List this run's children. Without it, only top-level runs are listed. */
  parentId?: string;
  /** For paging: only runs older than the one with this id. */
  before?: string;
  limit?: number;
}
