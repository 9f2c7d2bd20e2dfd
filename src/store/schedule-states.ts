import { randomUUID } from "node:crypto";
import type { Database, Statement } from "./database.js";
import type { NewSlot } from "./schedule-slots.js";

/** Where a schedule stands. Every worker goes by this timing, whichever version of the file it has. */
export interface ScheduleState {
  name: string;
  cron: string;
  timezone: string;
  /** The first slot that has not been dealt with. */
  nextAt: number | null;
  paused: boolean;
  /** Kept here so that somebody can be told even when the file can't be read. */
  notify: readonly string[];
  /** The stored value's text, for a schedule that was made through the API. */
  definition: string | null;
  /** Changes with each write. Missing until the first. */
  revision?: string;
}

type Row = Omit<ScheduleState, "nextAt" | "paused" | "notify"> & {
  next_at: number | null;
  paused: number;
  notify: string;
};

const INSERT = `INSERT INTO schedules (revision, cron, timezone, next_at, paused, notify, definition, name)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`;
const UPDATE = `UPDATE schedules
  SET revision = ?, cron = ?, timezone = ?, next_at = ?, paused = ?, notify = ?, definition = ?
  WHERE name = ? AND revision = ?`;
const ADD_SLOT = `INSERT INTO slots (schedule, origin, slot_at, timezone, state, watched, reason)
  SELECT name, 'timetable', ?, ?, ?, ?, ? FROM schedules WHERE name = ? AND revision = ? ON CONFLICT DO NOTHING`;

export class ScheduleStates {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  all(): Promise<ScheduleState[]> {
    return this.#select("");
  }

  async get(name: string): Promise<ScheduleState | undefined> {
    return (await this.#select("WHERE name = ?", name))[0];
  }

  due(now: number): Promise<ScheduleState[]> {
    return this.#select("WHERE paused = 0 AND next_at <= ?", now);
  }

  /** Writes the state and its new slots together, unless another write came since `state.revision` was read. */
  async save(state: ScheduleState, slots: readonly NewSlot[] = []): Promise<boolean> {
    const { name, cron, timezone, nextAt, paused, notify, definition } = state;
    const revision = randomUUID();
    const values = [revision, cron, timezone, nextAt, Number(paused), JSON.stringify(notify), definition, name];
    const add = (slot: NewSlot): Statement => {
      const watched = Number(slot.state !== "skipped");
      return [ADD_SLOT, slot.time, slot.timezone, slot.state, watched, slot.reason ?? null, name, revision];
    };
    const write: Statement = state.revision ? [UPDATE, ...values, state.revision] : [INSERT, ...values];
    const [result] = await this.#database.write(write, ...slots.map(add));
    return result?.changes === 1;
  }

  async remove(name: string): Promise<void> {
    await this.#database.write(
      ["DELETE FROM schedules WHERE name = ?", name],
      ["DELETE FROM slots WHERE schedule = ? AND state = 'due'", name],
    );
  }

  async #select(condition: string, ...parameters: (string | number)[]): Promise<ScheduleState[]> {
    const rows = await this.#database.read<Row>(`SELECT * FROM schedules ${condition}`, ...parameters);
    return rows.map(({ next_at, paused, notify, ...rest }) => ({
      ...rest,
      nextAt: next_at,
      paused: paused === 1,
      notify: JSON.parse(notify),
    }));
  }
}
