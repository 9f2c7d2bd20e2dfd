import { messageOf } from "../core/errors.js";
import type { Runner } from "../engine/runner.js";
import type { SlotRow } from "../store/schedule-slots.js";
import type { Notice } from "./notices.js";
import { formatSlot } from "./timetable.js";

const MOST_NAMED = 10;

const when = ({ slot_at, timezone }: SlotRow): string => `${formatSlot(slot_at, timezone)} (${timezone})`;

/** What a slot's run has to tell, if anything. `mayBeHeld` says that it has been active for some time. */
export async function newsOfRun(runner: Runner, slot: SlotRow, mayBeHeld: boolean): Promise<Notice | undefined> {
  const run = await runner.env.store.get(slot.run_id ?? "");
  if (!run) return undefined;
  const notice = (key: string, what: string, ...lines: string[]): Notice => ({
    key: `${run.id} ${key}`,
    title: `Schedule ${slot.schedule}: ${what}`,
    lines: [`Run ${run.id} of ${run.pin.skill}, for ${when(slot)}.`, ...lines],
  });
  const steps = await runner.env.store.steps(run.id);
  const result = await runner.resultOf(run, steps);
  switch (result?.status) {
    case "failed": {
      const { code, message, step } = result.error;
      const retry = `To go on from where it failed: skillwright retry ${run.id}`;
      return notice(`failed ${steps.length}`, "a run failed", retry, `${code}${step ? ` in ${step}` : ""}: ${message}`);
    }
    case "need_human_input": {
      const { id, text, deadline } = result.question;
      const answer = `To answer${deadline ? `, by ${deadline}` : ""}: skillwright answer ${run.id} VALUE`;
      return notice(`asks ${id}`, "a run waits for an answer", answer, text);
    }
    case "success": {
      const doubts = result.risks.filter(({ code }) => code === "delivery_unknown").map(({ message }) => message);
      return doubts.length > 0 ? notice("doubt", "a message may not have arrived", ...doubts) : undefined;
    }
    case undefined: {
      if (!mayBeHeld || slot.leased === 1) return undefined;
      const skill = await runner.skillFor(run).catch(messageOf);
      return typeof skill === "string" ? notice("held", "a run is held", skill) : undefined;
    }
    default:
      return undefined;
  }
}

/** For slots of one schedule, oldest first, that were all missed or all refused. */
export function newsOfUnrun(slots: readonly SlotRow[]): Notice | undefined {
  const [first, last] = [slots[0], slots.at(-1)];
  if (!first || !last) return undefined;
  const [from, to] = [first, last].map(({ slot_at }) => new Date(slot_at).toISOString());
  const what = first.state === "missed" ? "missed" : "refused";
  return {
    key: `${first.schedule} ${what} ${to} ${last.origin}`,
    title: `Schedule ${first.schedule}: ${slots.length === 1 ? "a slot was" : "slots were"} ${what}`,
    lines: [
      ...slots.slice(0, MOST_NAMED).map((slot) => `${when(slot)}: ${slot.reason}`),
      ...(slots.length > MOST_NAMED ? [`And more, up to ${when(last)}.`] : []),
      `To make up for it: skillwright schedule backfill ${first.schedule} --from ${from} --to ${to}`,
    ],
  };
}

export const newsOfHoldUp = (active: SlotRow, waiting: SlotRow): Notice => ({
  key: `${active.run_id} holds up`,
  title: `Schedule ${active.schedule}: a run is holding up later slots`,
  lines: [
    `Run ${active.run_id}, for ${when(active)}, has not ended, so the slot of ${when(waiting)} didn't start.`,
    `If it is stuck: skillwright cancel ${active.run_id}`,
  ],
});
