import type { RunStatus } from "../core/result.js";
import type { Database, Dialect, Parameter, Statement } from "./database.js";

export interface NewSlot {
  time: number;
  timezone: string;
  state: "due" | "missed" | "skipped";
  reason?: string;
}

export interface SlotKey {
  schedule: string;
  slot_at: number;
}

export interface SlotRow extends SlotKey {
  timezone: string;
  origin: "timetable" | "backfill" | "manual";
  state: NewSlot["state"] | "started" | "refused";
  reason: string | null;
  run_id: string | null;
  /** Null when there is no run, or no longer one. */
  run_status: RunStatus | null;
  run_created_at: number | null;
  /** 1 while a live process is driving the run. */
  leased: number;
  /** What the run's `stage` was when a worker last dealt with it. */
  seen: string | null;
  /** Differs whenever the run has news. Its first word is the status, or "active". */
  stage: string;
}

const STAGE = `CASE WHEN runs.status IN ('queued', 'running') THEN 'active' ELSE COALESCE(
  runs.status || ' ' || COALESCE(runs.question_id, '') || ' ' || runs.wakes || ' ' || COALESCE(runs.finished_at, 0),
  'gone') END`;
const select =
  (rest: string) =>
  ({ now }: Dialect): string =>
    `SELECT slots.*, runs.status AS run_status, runs.created_at AS run_created_at, ${STAGE} AS stage,
    CASE WHEN runs.status = 'running' AND runs.lease_until >= ${now} THEN 1 ELSE 0 END AS leased
    FROM slots LEFT JOIN runs ON runs.id = slots.run_id ${rest}`;
const ONE = "schedule = ? AND slot_at = ?";

const SQL = {
  pending: select(`WHERE watched = 1 AND (state <> 'started' OR seen <> ${STAGE} OR look_at <= ?)
    ORDER BY schedule, slot_at`),
  active: select("WHERE watched = 1 AND schedule = ? AND runs.status IN ('queued', 'running')"),
  between: select("WHERE schedule = ? AND slot_at >= ? AND slot_at < ? ORDER BY slot_at DESC LIMIT ?"),
  latest: select(`WHERE (schedule, slot_at) IN
    (SELECT name, (SELECT MAX(slot_at) FROM slots AS own WHERE own.schedule = name) FROM schedules)`),
  request: `INSERT INTO slots (schedule, slot_at, timezone, origin, state, watched) VALUES (?, ?, ?, ?, 'due', 1)
    ON CONFLICT (schedule, slot_at) DO UPDATE SET state = 'due', watched = 1, reason = NULL, origin = excluded.origin
    WHERE slots.run_id IS NULL`,
  started: `UPDATE slots SET state = 'started', watched = 1, reason = NULL, run_id = ?, seen = 'active', look_at = ?
    WHERE ${ONE} AND run_id IS NULL`,
  // A failed run is watched in case it is retried, but only until its schedule starts another.
  forgetFailed: `UPDATE slots SET watched = 0 WHERE watched = 1 AND schedule = ? AND seen LIKE 'failed%'
    AND EXISTS (SELECT 1 FROM runs WHERE runs.id = slots.run_id AND slots.seen = ${STAGE})`,
  notStarted: `UPDATE slots SET state = ?, watched = ?, reason = ? WHERE ${ONE} AND state = 'due'`,
  seen: `UPDATE slots SET seen = ?, watched = ?, look_at = ? WHERE ${ONE} AND state = ? AND watched = 1`,
  // Each wait is as long as all the time since the run was made, so the waits double.
  failedRuns: `SELECT id FROM runs WHERE status <> 'success' AND status = 'failed' AND skill = ?
    AND created_at > ? AND 2 * finished_at - created_at <= ?`,
};

export class ScheduleSlots {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** The slots that are due to start, and those that may have news for somebody. Oldest first for each schedule. */
  pending(now: number): Promise<SlotRow[]> {
    return this.#database.read(SQL.pending(this.#database.dialect), now);
  }

  /** The slots whose runs are queued or running. */
  active(schedule: string): Promise<SlotRow[]> {
    return this.#database.read(SQL.active(this.#database.dialect), schedule);
  }

  /** Newest first, from `from` up to but not including `before`. */
  between(schedule: string, from: number, before: number, limit: number): Promise<SlotRow[]> {
    return this.#database.read(SQL.between(this.#database.dialect), schedule, from, before, limit);
  }

  /** Each schedule's newest slot. */
  latest(): Promise<SlotRow[]> {
    return this.#database.read(SQL.latest(this.#database.dialect));
  }

  /** Makes slots due, except those that have had a run. */
  async request(
    schedule: string,
    times: readonly number[],
    timezone: string,
    origin: SlotRow["origin"],
  ): Promise<void> {
    await this.#database.write(...times.map((time): Statement => [SQL.request, schedule, time, timezone, origin]));
  }

  async markStarted({ schedule, slot_at }: SlotKey, runId: string, lookAt: number): Promise<void> {
    await this.#database.write([SQL.started, runId, lookAt, schedule, slot_at], [SQL.forgetFailed, schedule]);
  }

  markNotStarted(slots: readonly SlotKey[], state: "skipped" | "missed" | "refused", reason: string): Promise<void> {
    const watched = Number(state !== "skipped");
    return this.#each(SQL.notStarted, slots, (slot) => [state, watched, reason, slot.schedule, slot.slot_at]);
  }

  /** With `watch`, a slot comes up again when its run changes, or at `watch.lookAt`. */
  markSeen(slots: readonly SlotRow[], watch?: { lookAt?: number }): Promise<void> {
    return this.#each(SQL.seen, slots, (slot) => [
      slot.run_status ? slot.stage : slot.seen,
      watch ? 1 : 0,
      watch?.lookAt ?? null,
      slot.schedule,
      slot.slot_at,
      slot.state,
    ]);
  }

  /** The failed runs of `skill` made after `since` whose turn for another try has come. */
  async failedRuns(skill: string, since: number, now: number): Promise<string[]> {
    return (await this.#database.read<{ id: string }>(SQL.failedRuns, skill, since, now)).map(({ id }) => id);
  }

  async #each<Slot>(sql: string, slots: readonly Slot[], values: (slot: Slot) => Parameter[]): Promise<void> {
    if (slots.length > 0) await this.#database.write(...slots.map((slot): Statement => [sql, ...values(slot)]));
  }
}
