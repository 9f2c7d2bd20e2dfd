import type {
  Answer,
  Outcome,
  Pause,
  Pin,
  RunFigures,
  RunFilter,
  RunRecord,
  RunSummary,
  StepRecord,
} from "./records.js";
import type { StoredValue } from "./values.js";

/** The right to write to one run. Each claim has a new token, which fences out the last holder. */
export interface Lease {
  runId: string;
  token: string;
  /** By this machine's clock, when the request that last took or renewed it was sent. */
  askedAt: number;
}

export interface Ending {
  status: "success" | "failed" | "cancelled";
  outcome: Outcome;
  figures: RunFigures;
  at: number;
}

/** How runs reach one worker. A delivery gives no right to a run: only a claim does. */
export interface Deliveries {
  /** Top-level runs that are queued or whose holder fell silent, oldest first. */
  take(limit: number, except: readonly Pin[]): Promise<{ id: string; pin: Pin }[]>;
  /** For each run that was delivered and then not claimed. */
  giveBack(runId: string): Promise<void>;
  close(): Promise<void>;
}

export interface DeliveryListener {
  /** A hint that there is something to take. Not every store gives it. */
  onQueued(): void;
  onError(error: unknown): void;
}

/**
 * Every write is on disk when its promise resolves. One that takes a lease does nothing, and gives
 * false or undefined, unless that lease still holds.
 */
export interface Store {
  readonly leaseMs: number;

  /** Adds a run, leased if a token is given and otherwise queued. False if its key is taken. */
  insert(run: RunRecord, token?: string): Promise<boolean>;
  get(runId: string): Promise<RunRecord | undefined>;
  getByKey(skill: string, tenant: string | undefined, key: string): Promise<RunRecord | undefined>;
  list(filter: RunFilter): Promise<RunSummary[]>;
  steps(runId: string): Promise<StepRecord[]>;

  openDeliveries(listener: DeliveryListener): Promise<Deliveries>;
  /** Takes a run that is queued or whose lease has lapsed. */
  claim(lease: Lease): Promise<RunRecord | undefined>;
  /** Takes an unfinished child for its parent's holder, unless it waits on a question of its own. */
  claimChild(lease: Lease, parent: Lease): Promise<RunRecord | undefined>;
  /** Extends the leases, and gives the tokens of those that still hold. */
  renew(tokens: readonly string[]): Promise<Set<string>>;
  release(lease: Lease): Promise<boolean>;

  addStep(lease: Lease, step: StepRecord): Promise<boolean>;
  effects(runId: string, scope: string): Promise<Map<string, StoredValue>>;
  addEffect(lease: Lease, scope: string, key: string, value: StoredValue): Promise<boolean>;
  addFile(lease: Lease, name: string, content: Uint8Array): Promise<boolean>;
  files(runId: string): Promise<{ name: string; bytes: number }[]>;
  readFile(runId: string, name: string): Promise<Uint8Array | undefined>;

  /** Parks the run, or queues it if its `wakes` is no longer the one given. */
  park(lease: Lease, pause: Pause, wakes: number): Promise<"need_human_input" | "queued" | undefined>;
  /** Ends the run, together with its last step's row if one is given. */
  finish(lease: Lease, ending: Ending, lastStep?: StepRecord): Promise<boolean>;

  /** Queues a run that still waits on this question, and wakes its root. False if it doesn't. */
  answer(run: RunRecord, questionId: string, answer: Answer): Promise<boolean>;
  /** Ids of the runs whose question's deadline has passed. */
  overdue(now: number, limit: number): Promise<string[]>;
  /** Cancels a run and the unfinished runs below it, and gives their ids. */
  cancel(run: RunRecord, at: number): Promise<string[]>;
  /** Queues a failed run and the failed runs below it. False if it isn't failed. */
  requeue(runId: string): Promise<boolean>;
  /** Deletes up to `limit` trees that finished before `time`, and gives their roots' ids. */
  prune(time: number, limit: number): Promise<string[]>;
}
