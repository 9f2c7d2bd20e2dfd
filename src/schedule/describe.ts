import cronstrue from "cronstrue";
import { directoryOf } from "../connectors/channels/deliver.js";
import { listChoices, messageOf, SkillError } from "../core/errors.js";
import type { RunStatus } from "../core/result.js";
import type { Runner } from "../engine/runner.js";
import type { SlotRow } from "../store/schedule-slots.js";
import type { ScheduleState } from "../store/schedule-states.js";
import { nextAfter } from "./advance.js";
import type { Entry } from "./declared.js";
import { draftSlot } from "./start.js";
import { slotsAfter } from "./timetable.js";
import type { Schedule, ScheduleDefinition, Slot } from "./types.js";

const OVERDUE_AFTER_MS = 60_000;
const NEXT_SHOWN = 3;

export function toSlot({ slot_at, state, origin, run_id, run_status, seen, reason }: SlotRow): Slot {
  const time = new Date(slot_at);
  if (state !== "started") return { time, status: state, origin, ...(reason && { reason }) };
  const runId = run_id ?? undefined;
  if (run_status) return { time, status: run_status, origin, runId };
  const lastSeen = seen === "active" ? "running" : (seen?.split(" ")[0] as RunStatus);
  return { time, status: lastSeen, origin, runId, pruned: true };
}

export type Describe = (name: string, entry: Entry, state?: ScheduleState, last?: SlotRow) => Promise<Schedule>;

/** Describes schedules as they stand now, with whatever would stop their next slot or notice. */
export async function describer(runner: Runner): Promise<Describe> {
  const { env } = runner;
  const now = env.clock.now().getTime();
  const channels = await directoryOf(env);

  const findProblem = async (
    name: string,
    definition: ScheduleDefinition,
    { locate }: Entry,
  ): Promise<string | undefined> => {
    let key: keyof ScheduleDefinition = "skill";
    try {
      await draftSlot(runner, definition, { schedule: name, slot_at: now, timezone: "UTC", origin: "manual" });
      key = "notify";
      const unknown = definition.notify.find((channel) => !channels.names().includes(channel));
      if (unknown)
        throw new Error(`There is no channel named "${unknown}". Channels: ${listChoices(channels.names())}.`);
      return undefined;
    } catch (error) {
      if (error instanceof SkillError && error.code === "invalid_input") key = "input";
      return env.secrets.hideInMessage(locate?.(key, messageOf(error)) ?? messageOf(error));
    }
  };

  return async (name, entry, state, last) => {
    const { source, definition, problem } = entry;
    const paused = state?.paused ?? false;
    const owed = paused ? undefined : state?.nextAt;
    const overdue = owed && now - owed > OVERDUE_AFTER_MS ? new Date(owed) : undefined;
    const common = { name, source, paused, started: state !== undefined, overdue, last: last && toSlot(last) };
    if (!definition) return { ...common, problem, next: [] };
    const nextAt = nextAfter(state, definition, definition, now);
    return {
      ...common,
      definition: structuredClone(definition),
      problem: await findProblem(name, definition, entry),
      words: cronstrue.toString(definition.cron, { use24HourTimeFormat: true, throwExceptionOnParseError: false }),
      next: paused || !nextAt ? [] : slotsAfter(definition, nextAt - 1, NEXT_SHOWN).map((time) => new Date(time)),
    };
  };
}
