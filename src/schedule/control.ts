import { listChoices, SkillError } from "../core/errors.js";
import { StoredValue } from "../core/values.js";
import type { Runner } from "../engine/runner.js";
import { type NewSlot, ScheduleSlots } from "../store/schedule-slots.js";
import { type ScheduleState, ScheduleStates } from "../store/schedule-states.js";
import { advance, firstState, MOST_RUN } from "./advance.js";
import { checkSettings, DeclaredSchedules, type Entry } from "./declared.js";
import { describer, toSlot } from "./describe.js";
import { HELD_AFTER_MS } from "./slots.js";
import { draftSlot, queueOnce } from "./start.js";
import { readTime, slotsAfter } from "./timetable.js";
import type { Schedule, ScheduleDefinition, ScheduleSettings, Schedules, Slot } from "./types.js";

const MOST_LISTED = 1000;
const END_OF_TIME = 8.64e15;

type Change = [state: ScheduleState, slots?: NewSlot[]];

/** What people do with schedules. */
export class ScheduleControl implements Schedules {
  readonly #runner: Runner;
  readonly #declared: DeclaredSchedules;
  readonly #states: ScheduleStates;
  readonly #slots: ScheduleSlots;

  constructor(runner: Runner, given: Record<string, ScheduleSettings> | undefined) {
    this.#runner = runner;
    this.#declared = new DeclaredSchedules(runner.env.projectDir, given);
    this.#states = new ScheduleStates(runner.env.database);
    this.#slots = new ScheduleSlots(runner.env.database);
  }

  async list(): Promise<Schedule[]> {
    const known = await this.#known();
    const latest = new Map((await this.#slots.latest()).map((slot) => [slot.schedule, slot]));
    const describe = await describer(this.#runner);
    return Promise.all(known.map(({ name, entry, state }) => describe(name, entry, state, latest.get(name))));
  }

  async get(name: string): Promise<Schedule> {
    const { entry, state } = await this.#find(name);
    const [last] = await this.#slots.between(name, 0, END_OF_TIME, 1);
    return (await describer(this.#runner))(name, entry, state, last);
  }

  async history(name: string, { limit = 50, before }: { limit?: number; before?: Date } = {}): Promise<Slot[]> {
    await this.#find(name);
    const end = before?.getTime() ?? END_OF_TIME;
    if (!Number.isInteger(limit) || limit < 1 || Number.isNaN(end))
      throw new SkillError("invalid_option", "`limit` must be a whole number, 1 or more, and `before` a date.");
    return (await this.#slots.between(name, 0, end, Math.min(limit, MOST_LISTED))).map(toSlot);
  }

  async set(name: string, settings: ScheduleSettings): Promise<Schedule> {
    const definition = checkSettings(name, settings);
    await this.#requireUndeclared(name);
    await this.#draft(name, definition);
    const { text } = StoredValue.of(definition, "The schedule");
    if (this.#runner.env.secrets.hideInData(text) !== text)
      throw new SkillError("invalid_input", "A schedule is stored, so it must hold no secret. Pass it in `services`.");
    const fields = { notify: definition.notify, definition: text };
    return this.#change(name, (state, now) =>
      state
        ? advance({ ...state, ...fields }, definition, definition, now)
        : [{ ...firstState(name, definition, now, 0), ...fields }],
    );
  }

  async remove(name: string): Promise<void> {
    await this.#requireUndeclared(name);
    await this.#find(name);
    await this.#states.remove(name);
  }

  async pause(name: string): Promise<Schedule> {
    const { entry } = await this.#find(name);
    return this.#change(name, (state, now) => {
      const before = state ?? firstState(name, definitionOf(entry), now, 0);
      // A slot that was already owed stays owed.
      const [after, slots] = entry.definition ? advance(before, entry.definition, before, now) : [before];
      return [{ ...after, paused: true }, slots];
    });
  }

  async resume(name: string): Promise<Schedule> {
    const definition = definitionOf((await this.#find(name)).entry);
    return this.#change(name, (state, now) => {
      if (!state?.paused) return undefined;
      const [after, slots] = advance(state, definition, state, now);
      return [{ ...after, paused: false }, slots];
    });
  }

  async runNow(name: string): Promise<{ runId: string }> {
    const definition = await this.#readyToRun(name);
    const now = this.#now();
    const draft = await this.#draft(name, definition, now);
    await this.#slots.request(name, [now], definition.timezone, "manual");
    const runId = await queueOnce(this.#runner, draft);
    await this.#slots.markStarted({ schedule: name, slot_at: now }, runId, now + HELD_AFTER_MS);
    return { runId };
  }

  async backfill(name: string, range: Parameters<Schedules["backfill"]>[1]): Promise<Date[]> {
    const definition = definitionOf((await this.#find(name)).entry);
    const read = (time: Date | string, edge: "start" | "end"): number => {
      const at = readTime(time, definition.timezone, edge);
      if (at !== undefined) return at;
      throw new SkillError("invalid_option", `"${time}" is not a date. Write it like 2027-01-04 or 2027-01-04T09:00.`);
    };
    const from = read(range.from, "start");
    const to = Math.min(range.to === undefined ? Infinity : read(range.to, "end"), this.#now());
    if (from > to) throw new SkillError("invalid_option", "A backfill must start in the past, and before it ends.");
    await this.#draft(name, definition);

    // A recorded slot counts even if the timing has been edited since.
    const recorded = await this.#slots.between(name, from, to + 1, 2 * MOST_RUN + 1);
    const times = new Set(slotsAfter(definition, from - 1, MOST_RUN + 1, to));
    if (times.size > MOST_RUN || recorded.length > 2 * MOST_RUN)
      throw new SkillError("invalid_option", `That range has over ${MOST_RUN} slots. Backfill it in parts.`);
    for (const slot of recorded) times[slot.run_id ? "delete" : "add"](slot.slot_at);
    const wanted = [...times].sort((a, b) => a - b);
    if (!range.dryRun && wanted.length > 0) {
      await this.#readyToRun(name);
      await this.#slots.request(name, wanted, definition.timezone, "backfill");
    }
    return wanted.map((time) => new Date(time));
  }

  #now(): number {
    return this.#runner.env.clock.now().getTime();
  }

  #draft(name: string, definition: ScheduleDefinition, time = this.#now()): ReturnType<typeof draftSlot> {
    const { timezone } = definition;
    return draftSlot(this.#runner, definition, { schedule: name, slot_at: time, timezone, origin: "manual" });
  }

  async #known(): Promise<{ name: string; entry: Entry; state?: ScheduleState }[]> {
    await this.#declared.refresh();
    if (this.#declared.error) throw this.#declared.error;
    const states = new Map((await this.#states.all()).map((state) => [state.name, state]));
    return [...new Set([...this.#declared.entries.keys(), ...states.keys()])].sort().flatMap((name) => {
      const entry = this.#declared.find(name, states.get(name));
      return entry ? [{ name, entry, state: states.get(name) }] : [];
    });
  }

  async #find(name: string): Promise<{ entry: Entry; state?: ScheduleState }> {
    await this.#declared.refresh();
    const state = await this.#states.get(name);
    const entry = this.#declared.find(name, state);
    if (entry) return { entry, state };
    const names = listChoices((await this.#known()).map((each) => each.name));
    throw new SkillError("unknown_schedule", `There is no schedule named "${name}". Schedules: ${names}.`);
  }

  /** Makes sure that the store knows the schedule, and so whom to tell about its runs. */
  async #readyToRun(name: string): Promise<ScheduleDefinition> {
    const { entry, state } = await this.#find(name);
    const definition = definitionOf(entry);
    if (!state) await this.#states.save(firstState(name, definition, this.#now(), 0));
    return definition;
  }

  async #requireUndeclared(name: string): Promise<void> {
    await this.#declared.refresh();
    const source = this.#declared.entries.get(name)?.source;
    const place = source === "file" ? "index/schedules.yaml" : "the runtime's `schedules`";
    if (source) throw new SkillError("invalid_config", `The schedule ${name} comes from ${place}. Change it there.`);
  }

  async #change(
    name: string,
    change: (state: ScheduleState | undefined, now: number) => Change | undefined,
  ): Promise<Schedule> {
    for (;;) {
      const changed = change(await this.#states.get(name), this.#now());
      if (!changed || (await this.#states.save(...changed))) return this.get(name);
    }
  }
}

function definitionOf({ definition, problem = "" }: Entry): ScheduleDefinition {
  if (definition) return definition;
  throw new SkillError("invalid_config", problem);
}
