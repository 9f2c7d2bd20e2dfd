import { setImmediate as nextTurn } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../core/errors.js";
import { toMilliseconds } from "../core/time.js";
import type { Runner } from "../engine/runner.js";
import { ScheduleSlots, type SlotRow } from "../store/schedule-slots.js";
import { type ScheduleState, ScheduleStates } from "../store/schedule-states.js";
import { advance, firstState, sameTiming } from "./advance.js";
import { DeclaredSchedules } from "./declared.js";
import { type Notice, Notices } from "./notices.js";
import { followRun, type Pass, startDue, tellUnrun } from "./slots.js";
import { formatSlot } from "./timetable.js";
import type { ScheduleDefinition, ScheduleSettings } from "./types.js";

const BATCH = 100;
const DAY_MS = 86_400_000;

/**
 * A worker's part in schedules. A slot is first written down as due, in one commit with the schedule's
 * next time; then it is started under its key; then its run is followed. Any worker can do any part.
 */
export class Scheduler {
  readonly #runner: Runner;
  readonly #declared: DeclaredSchedules;
  readonly #states: ScheduleStates;
  readonly #slots: ScheduleSlots;
  readonly #notices: Notices;
  #registered: unknown;
  #checked: unknown[] = [];
  /** Spares the store and the log a notice that this worker would raise at every tick. */
  readonly #toldToday = new Set<string>();

  constructor(runner: Runner, given: Record<string, ScheduleSettings> | undefined) {
    this.#runner = runner;
    this.#declared = new DeclaredSchedules(runner.env.projectDir, given);
    this.#states = new ScheduleStates(runner.env.database);
    this.#slots = new ScheduleSlots(runner.env.database);
    this.#notices = new Notices(runner, this.#slots);
  }

  /** With nothing to do, this is one look at the file's date and two indexed reads. */
  async tick(): Promise<void> {
    const now = this.#runner.env.clock.now().getTime();
    await this.#declared.refresh();
    await this.#register(now);
    await this.#tellProblems(now);
    await this.#each(await this.#states.due(now), async (state) => {
      const definition = this.#declared.find(state.name, state)?.definition;
      if (definition) await this.#states.save(...advance(state, definition, state, now));
    });
    const pending = new Map<string, SlotRow[]>();
    for (const slot of await this.#slots.pending(now)) {
      if (!pending.get(slot.schedule)?.push(slot)) pending.set(slot.schedule, [slot]);
    }
    await this.#each([...pending], ([name, slots]) => this.#attend(name, slots, now));
    await this.#notices.retryFailed(now);
  }

  /** Brings the store into line with the declared schedules, once for each version of the file. */
  async #register(now: number): Promise<void> {
    const { entries } = this.#declared;
    if (entries === this.#registered || entries.size === 0) return;
    const states = new Map((await this.#states.all()).map((state) => [state.name, state]));
    let isComplete = true;
    await this.#each([...entries], async ([name, { definition }]) => {
      if (definition && !(await this.#registerOne(name, definition, states.get(name), now))) isComplete = false;
    });
    if (isComplete) this.#registered = entries;
  }

  async #registerOne(
    name: string,
    definition: ScheduleDefinition,
    state: ScheduleState | undefined,
    now: number,
  ): Promise<boolean> {
    const { notify, timezone, grace } = definition;
    if (state) {
      const isCurrent = sameTiming(state, definition) && isDeepStrictEqual(state.notify, notify) && !state.definition;
      return (
        isCurrent || this.#states.save(...advance({ ...state, notify, definition: null }, definition, definition, now))
      );
    }
    const first = firstState(name, definition, now, toMilliseconds(grace));
    const firstSlot = first.nextAt && `${formatSlot(first.nextAt, timezone)} ${timezone}`;
    this.#runner.env.logger.info({ schedule: name, firstSlot }, "new schedule");
    return this.#states.save(first);
  }

  /** A mistake in the file is told once a day until it is mended. */
  async #tellProblems(now: number): Promise<void> {
    const { entries, error } = this.#declared;
    const day = Math.floor(now / DAY_MS);
    const checking = [day, entries, error];
    if (checking.every((part, index) => part === this.#checked[index])) return;
    this.#toldToday.clear();
    const advice = "A slot that passes meanwhile is not lost: it counts as missed once this is mended.";
    if (error) {
      const declared = (await this.#states.all()).filter(({ definition }) => !definition);
      const channels = [...new Set(declared.flatMap(({ notify }) => notify))];
      const lines = [error.message, "A worker that starts now runs none of its schedules.", advice];
      await this.#notices.tell(channels, { key: `file broken ${day}`, title: "The schedules file is broken", lines });
    }
    for (const [name, { problem, notify }] of entries) {
      if (!problem) continue;
      const channels = notify ?? (await this.#states.get(name))?.notify ?? [];
      const label = name.slice(0, 128);
      const notice = { key: `${label} entry ${day}`, title: `Schedule ${label} can't run`, lines: [problem, advice] };
      await this.#notices.tell(channels, notice);
    }
    this.#checked = checking;
  }

  async #attend(name: string, pending: readonly SlotRow[], now: number): Promise<void> {
    const state = await this.#states.get(name);
    const tell = async (notice: Notice | undefined): Promise<void> => {
      if (!notice || this.#toldToday.has(notice.key)) return;
      await this.#notices.tell(state?.notify ?? [], notice);
      this.#toldToday.add(notice.key);
    };
    const pass: Pass = { runner: this.#runner, slots: this.#slots, now, tell };
    const that = (wanted: SlotRow["state"]): SlotRow[] => pending.filter((slot) => slot.state === wanted);
    await Promise.all(that("started").map((slot) => followRun(pass, slot)));
    await tellUnrun(pass, that("missed"));
    for (const slot of that("refused")) await tellUnrun(pass, [slot]);
    const { definition, source } = this.#declared.find(name, state) ?? {};
    const due = that("due").filter(({ origin }) => !state?.paused || origin !== "timetable");
    if (definition) await startDue(pass, definition, due, source === "store");
  }

  /** A batch shares its commits. One item's error stops no other, unless the store itself is down. */
  async #each<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
    for (let start = 0; start < items.length; start += BATCH) {
      const results = await Promise.allSettled(items.slice(start, start + BATCH).map(work));
      for (const result of results) {
        if (result.status === "fulfilled") continue;
        if (/^store_(?!refused)/.test(result.reason?.code)) throw result.reason;
        const { logger, secrets } = this.#runner.env;
        logger.error(secrets.hideInMessage(messageOf(result.reason)));
      }
      await nextTurn();
    }
  }
}
