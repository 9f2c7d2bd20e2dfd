import { messageOf, SkillError } from "../core/errors.js";
import type { RunRecord } from "../core/records.js";
import type { Runner } from "../engine/runner.js";
import type { ScheduleSlots, SlotRow } from "../store/schedule-slots.js";
import { newsOfHoldUp, newsOfRun, newsOfUnrun } from "./news.js";
import type { Notice } from "./notices.js";
import { draftSlot, keyOf, queueOnce } from "./start.js";
import type { ScheduleDefinition } from "./types.js";

/** How long a run may sit unclaimed before it is taken for held. */
export const HELD_AFTER_MS = 5 * 60_000;
const LONG_RUN_MS = 60 * 60_000;
// Every worker sees a stored schedule, so one that lacks the skill leaves the others time to start it.
const OTHERS_TURN_MS = 60_000;

/** One pass over one schedule's pending slots. */
export interface Pass {
  runner: Runner;
  slots: ScheduleSlots;
  now: number;
  tell(notice: Notice | undefined): Promise<void>;
}

/** Starts the due slots, as far as the overlap rule lets them. `isShared` says that the schedule is a stored one. */
export async function startDue(
  pass: Pass,
  definition: ScheduleDefinition,
  due: readonly SlotRow[],
  isShared: boolean,
): Promise<void> {
  const { slots, now } = pass;
  const { missed, overlap } = definition;
  const regular = due.filter(({ origin }) => origin === "timetable");
  const overtaken = missed === "all" ? [] : regular.slice(0, -1);
  const waiting = due.filter((slot) => !overtaken.includes(slot));
  // The current slot doesn't queue behind a long backfill.
  const first = waiting.find(({ origin }) => origin !== "backfill") ?? waiting[0];
  if (!first) return;
  for (const slot of overtaken) await adoptRun(pass, definition, slot);
  const [active] = overlap === "allow" ? [] : await slots.active(first.schedule);
  if (active) await slots.markNotStarted(overtaken, "skipped", `A later slot came before run ${active.run_id} ended.`);
  else await slots.markNotStarted(overtaken, "missed", "A later slot came before it could start.");

  if (!active || first.origin === "manual") {
    const starting = overlap === "allow" ? waiting : [first];
    await Promise.all(starting.map((slot) => startSlot(pass, definition, slot, isShared)));
    return;
  }
  const began = active.run_created_at ?? now;
  if (now - began >= LONG_RUN_MS && active.slot_at !== first.slot_at) await pass.tell(newsOfHoldUp(active, first));
  // Slots that catch up start one after another, which is no overlap.
  if (overlap === "skip" && first.origin === "timetable" && began < first.slot_at)
    await slots.markNotStarted([first], "skipped", `Run ${active.run_id} had not ended.`);
}

async function startSlot(pass: Pass, definition: ScheduleDefinition, slot: SlotRow, isShared: boolean): Promise<void> {
  const { runner, slots, now } = pass;
  let draft: RunRecord;
  try {
    draft = await draftSlot(runner, definition, slot);
  } catch (error) {
    const code = error instanceof SkillError ? error.code : "";
    if (code.startsWith("store_")) throw error;
    const isLacking = /^(unknown_skill|unknown_version|missing_dependency)$/.test(code);
    if (isShared && isLacking && now - slot.slot_at < OTHERS_TURN_MS) return;
    if (await adoptRun(pass, definition, slot)) return;
    const reason = runner.env.secrets.hideInMessage(messageOf(error));
    await slots.markNotStarted([slot], "refused", reason);
    return tellUnrun(pass, [{ ...slot, state: "refused", reason }]);
  }
  await slots.markStarted(slot, await queueOnce(runner, draft), now + HELD_AFTER_MS);
}

/** Whether a due slot has a run after all, from a worker that died between starting it and saying so. */
async function adoptRun({ runner, slots, now }: Pass, definition: ScheduleDefinition, slot: SlotRow): Promise<boolean> {
  const run = await runner.env.store.getByKey(definition.skill, definition.tenant, keyOf(slot));
  if (run) await slots.markStarted(slot, run.id, now + HELD_AFTER_MS);
  return run !== undefined;
}

/** News is queued before its slot is marked, so a crash between the two loses nothing. */
export async function tellUnrun({ slots, tell }: Pass, unrun: readonly SlotRow[]): Promise<void> {
  await tell(newsOfUnrun(unrun));
  await slots.markSeen(unrun);
}

export async function followRun({ runner, slots, now, tell }: Pass, slot: SlotRow): Promise<void> {
  const isActive = slot.stage === "active";
  await tell(await newsOfRun(runner, slot, isActive && slot.seen === "active"));
  const mayChange = isActive || slot.run_status === "need_human_input" || slot.run_status === "failed";
  await slots.markSeen([slot], mayChange ? { lookAt: isActive ? now + HELD_AFTER_MS : undefined } : undefined);
}
