import { toMilliseconds } from "../core/time.js";
import type { NewSlot } from "../store/schedule-slots.js";
import type { ScheduleState } from "../store/schedule-states.js";
import { formatSlot, nextSlot, readTime, slotsAfter, slotsUntil, type Timing } from "./timetable.js";
import type { ScheduleDefinition } from "./types.js";

/** The most slots that one outage lists one by one, and the most that one catch-up or backfill runs. */
const MOST_LISTED = 100;
export const MOST_RUN = 1000;

export const sameTiming = (a: Timing, b: Timing): boolean => a.cron === b.cron && a.timezone === b.timezone;

/**
 * The state of a schedule that the store doesn't know yet. It takes the latest slot of the last `lookBackMs`,
 * because a worker that system cron starts for that very slot comes a moment after it.
 */
export function firstState(
  name: string,
  definition: ScheduleDefinition,
  now: number,
  lookBackMs: number,
): ScheduleState {
  const { cron, timezone, notify } = definition;
  const [recent] = slotsUntil(definition, now, 1).filter((slot) => slot > now - lookBackMs);
  const nextAt = nextSlot(definition, (sinceOf(definition) ?? recent ?? now + 1) - 1);
  return { name, cron, timezone, nextAt, paused: false, notify, definition: null };
}

/**
 * Deals with the slots up to `now`, and gives the state after them. Those slots follow the timing that
 * held when they passed, so an edit neither loses a slot that is owed nor invents one in the past.
 */
export function advance(
  state: ScheduleState,
  definition: ScheduleDefinition,
  timing: Timing,
  now: number,
): [state: ScheduleState, slots: NewSlot[]] {
  const after = {
    ...state,
    cron: timing.cron,
    timezone: timing.timezone,
    nextAt: nextAfter(state, definition, timing, now),
  };
  return [after, state.nextAt !== null && state.nextAt <= now ? passedSlots(state, state.nextAt, definition, now) : []];
}

/** The first slot that is still to come. */
export function nextAfter(
  state: ScheduleState | undefined,
  definition: ScheduleDefinition,
  timing: Timing,
  now: number,
): number | null {
  if (state?.nextAt && state.nextAt > now && sameTiming(state, timing)) return state.nextAt;
  return nextSlot(timing, Math.max(now, (sinceOf(definition) ?? 0) - 1));
}

function passedSlots(
  state: ScheduleState,
  first: number,
  { missed, grace }: ScheduleDefinition,
  now: number,
): NewSlot[] {
  const { timezone, paused } = state;
  const most = missed === "all" && !paused ? MOST_RUN : MOST_LISTED;
  const unrun = (time: number, more = ""): NewSlot =>
    paused
      ? { time, timezone, state: "skipped", reason: `The schedule was paused.${more}` }
      : { time, timezone, state: "missed", reason: `No worker started it in time.${more}` };
  const judge = (time: number, index: number, all: number[]): NewSlot => {
    const isLatest = index === all.length - 1;
    const runs = missed === "all" || (isLatest && (missed === "latest" || now - time <= toMilliseconds(grace)));
    return runs && !paused ? { time, timezone, state: "due" } : unrun(time);
  };
  const times = [first, ...slotsAfter(state, first, most, now)];
  if (times.length <= most) return times.map(judge);
  const listed = slotsUntil(state, now, most);
  const gap = ` The same goes for every slot before ${formatSlot(listed[0] ?? now, timezone)}.`;
  return [unrun(first, gap), ...listed.map(judge)];
}

const sinceOf = ({ since, timezone }: ScheduleDefinition): number | undefined =>
  since === undefined ? undefined : readTime(since, timezone, "start");
