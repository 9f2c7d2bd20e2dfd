import type { RunStatus } from "../core/result.js";
import type { Duration } from "../core/time.js";

/** An entry of index/schedules.yaml, of the runtime's `schedules`, or of `schedules.set`. */
export interface ScheduleSettings {
  /** Five fields, or six with seconds first. */
  cron: string;
  /** An IANA name, such as "Asia/Shanghai". */
  timezone: string;
  skill: string;
  input?: unknown;
  version?: string;
  tenant?: string;
  /** Which of the slots that passed with no worker still run. Default "latest". */
  missed?: "latest" | "all" | "skip";
  /** What a slot does while the last run is still going. Default "wait". */
  overlap?: "wait" | "skip" | "allow";
  /** How late a slot can be and still count as on time. Default 10 minutes. */
  grace?: Exclude<Duration, number>;
  /** The first day or time that counts, in the schedule's zone. Default: when a worker first sees it. */
  since?: string;
  /** The channels to tell when a run fails or waits, or a slot doesn't run. */
  notify?: string | readonly string[];
}

export type ScheduleDefinition = Omit<ScheduleSettings, "notify"> &
  Required<Pick<ScheduleSettings, "missed" | "overlap" | "grace">> & { notify: string[] };

export interface Slot {
  time: Date;
  /** Its run's status. Without a run: "due" to start, "missed", "skipped" on purpose, or "refused" at its start. */
  status: RunStatus | "due" | "missed" | "skipped" | "refused";
  origin: "timetable" | "backfill" | "manual";
  runId?: string;
  /** Whether that run has been deleted. */
  pruned?: boolean;
  /** Why it has no run. */
  reason?: string;
}

export interface Schedule {
  name: string;
  source: "file" | "code" | "store";
  /** Missing when the entry is broken. */
  definition?: ScheduleDefinition;
  /** Why it can't run, or can't notify. */
  problem?: string;
  /** The cron pattern in English. */
  words?: string;
  paused: boolean;
  /** False until a worker, or a command that changes it, has put it in the store. Until then, no slot counts as missed. */
  started: boolean;
  /** A slot that no worker has dealt with for over a minute. */
  overdue?: Date;
  /** The next three slots. Empty while it is paused. */
  next: Date[];
  last?: Slot;
}

export interface Schedules {
  /** By name. Throws `invalid_config` if index/schedules.yaml as a whole is broken. */
  list(): Promise<Schedule[]>;
  get(name: string): Promise<Schedule>;
  /** Newest first. Default limit 50, at most 1,000. */
  history(name: string, options?: { limit?: number; before?: Date }): Promise<Slot[]>;
  /** Adds or replaces a schedule in the store, where every worker finds it. */
  set(name: string, settings: ScheduleSettings): Promise<Schedule>;
  /** Deletes a schedule that `set` made. */
  remove(name: string): Promise<void>;
  pause(name: string): Promise<Schedule>;
  /** The slots that passed during the pause are skipped. */
  resume(name: string): Promise<Schedule>;
  /** Queues an extra run, whose slot is now. */
  runNow(name: string): Promise<{ runId: string }>;
  /**
   * Leaves to a worker each past slot from `from` to `to` (default: now) that has had no run, and gives them.
   * A string is a day or a time, in the schedule's zone unless it has an offset. Both ends are included.
   */
  backfill(name: string, range: { from: Date | string; to?: Date | string; dryRun?: boolean }): Promise<Date[]>;
}
