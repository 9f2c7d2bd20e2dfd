import type { Logger } from "./logger.js";
import type { Risk } from "./result.js";
import type { Clock } from "./time.js";

/** Live objects such as clients and secrets. Augment this interface to type your own. */
export interface Services {
  // biome-ignore lint/suspicious/noExplicitAny: a service is usable before its type is declared
  [name: string]: any;
}

/** What started a run. */
export interface Trigger {
  /** "library", "cli", "schedule", "parent", "route", "http" or "mcp". */
  kind: string;
  /** For a schedule's run: the slot's time, as an ISO string. */
  slot?: string;
  /** For a schedule's run: its time zone. */
  timezone?: string;
  detail?: Record<string, unknown>;
}

/** The second argument of `runSkill`. */
export interface RunContext<Input = unknown> {
  input: Input;
  /** Added to the runtime's services for this run. Never stored. */
  services?: Services;
  /** The same key, skill and tenant mean the same run. */
  key?: string;
  tenant?: string;
  version?: string;
  /** Aborting it cancels the run. */
  signal?: AbortSignal;
  trigger?: Trigger;
  /** When given, `resolvePath` refuses any path outside these folders. */
  folders?: readonly string[];
  /** The id of an earlier run whose workspace this run picks up. */
  workspace?: string;
}

/** A step's hand-over to later steps. */
export interface Note {
  done: string;
  files?: string[];
  /** What the next stage must know. */
  next?: string[];
  open?: string[];
}

export interface RunInfo {
  id: string;
  skill: string;
  version: string;
  tenant?: string;
  startedAt: Date;
  trigger: Trigger;
  /** The folder that holds the project's `index/`. A runtime with no file discovery has none. */
  projectDir?: string;
  /** Whether the input came from a remote caller or a model, so that paths are confined. */
  confined: boolean;
}

/** What every step gets beside its input and the earlier outputs. */
export interface StepContext {
  services: Services;
  /** Aborted on a time-out or a cancel, or when this process loses the run. */
  signal: AbortSignal;
  log: Logger;
  clock: Clock;
  run: RunInfo;
  /** 1 on the first try. */
  attempt: number;
  /** The same on every try of this step, in any process. Hand it to services that de-duplicate. */
  idempotencyKey: string;
  /** What a gate found when it last sent the run back. Empty on the first pass. */
  findings: string[];
  addRisk(risk: Risk): void;
  /** Records the result of `work` under `key`. A later try of this step gets it without the work. */
  once<T>(key: string | number, work: () => T | Promise<T>): Promise<T>;
  /** Resolves a path from the input against the caller's folder, within the run's allowed `folders`. */
  resolvePath(path: string): string;
  /** Keeps a file with the run, where any machine and the console can read it. */
  attach(name: string, content: string | Uint8Array): Promise<void>;
  /** Keeps a value out of this run's rows and logs. */
  markSecret(secret: string): void;
  /** The run's own folder, made on first use and shared with its children. */
  workspace(): string;
  note(note: Note): void;
  /** The notes so far, the newest in most detail, within `budget` characters. */
  notes(budget?: number): string;
}
