import type { RunContext } from "../core/context.js";
import type { RunRecord } from "../core/records.js";
import type { Runner } from "../engine/runner.js";
import { chooseSkill, draftRun } from "../engine/start.js";
import type { SlotRow } from "../store/schedule-slots.js";
import type { ScheduleDefinition } from "./types.js";

type SlotToStart = Pick<SlotRow, "schedule" | "slot_at" | "timezone" | "origin">;

export const keyOf = ({ schedule, slot_at }: SlotToStart): string =>
  `schedule:${schedule}:${new Date(slot_at).toISOString()}`;

/** The run that a slot asks for. Throws if its skill, input or dependencies are wrong. */
export async function draftSlot(runner: Runner, definition: ScheduleDefinition, slot: SlotToStart): Promise<RunRecord> {
  const { env, policy } = runner;
  const { skill, input, version, tenant } = definition;
  const ctx: RunContext = {
    input: input ?? {},
    key: keyOf(slot),
    version,
    tenant,
    trigger: {
      kind: "schedule",
      slot: new Date(slot.slot_at).toISOString(),
      timezone: slot.timezone,
      detail: { schedule: slot.schedule, origin: slot.origin },
    },
  };
  const draft = await draftRun(env, policy, await chooseSkill(env, policy, skill, ctx), ctx);
  // A path in the input means the same wherever the worker was started.
  draft.setting.cwd = env.projectDir ?? draft.setting.cwd;
  return draft;
}

/** Queues the draft, unless its key has a run. That run stands, even if the input has been edited since. */
export async function queueOnce(runner: Runner, draft: RunRecord): Promise<string> {
  const { store } = runner.env;
  if (!(await store.insert(draft)))
    return (await store.getByKey(draft.pin.skill, draft.tenant, draft.key ?? ""))?.id ?? draft.id;
  runner.notifyQueued();
  return draft.id;
}
