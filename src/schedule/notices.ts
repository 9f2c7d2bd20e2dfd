import { z } from "zod";
import { type DeliveryStep, deliver } from "../connectors/channels/deliver.js";
import type { Message } from "../connectors/channels/message.js";
import { loadSkill } from "../core/load-skill.js";
import type { Runner } from "../engine/runner.js";
import { draftRun } from "../engine/start.js";
import type { ScheduleSlots } from "../store/schedule-slots.js";
import { queueOnce } from "./start.js";

const RETRY_EVERY_MS = 60_000;
const GIVE_UP_AFTER_MS = 86_400_000;

const definition = {
  name: "schedule_notice",
  description: "Tells a schedule's channels about a slot that needs a person.",
  input: z.unknown(),
  procedure: ["send"],
  send: (step: DeliveryStep & { input: { channels: string[]; message: Message } }) =>
    deliver(step, step.input.channels, step.input.message),
};
const skill = loadSkill(definition);

export interface Notice {
  /** Names the news. Each key is told once. */
  key: string;
  title: string;
  lines: readonly string[];
}

/** A notice is a run with a key, so it is sent once however many workers raise it, and it survives a crash. */
export class Notices {
  readonly #runner: Runner;
  readonly #slots: ScheduleSlots;
  #retriedAt = -Infinity;

  constructor(runner: Runner, slots: ScheduleSlots) {
    this.#runner = runner;
    this.#slots = slots;
    runner.calledSkills.set(`${skill.name}@${skill.version}`, skill);
  }

  async tell(channels: readonly string[], { key, title, lines }: Notice): Promise<void> {
    const { env, policy } = this.#runner;
    const summary = env.secrets.hideInMessage(lines.join("\n"));
    env.logger.warn(`${title}. ${summary}`);
    if (channels.length === 0) return;
    const input = { channels, message: { title, summary } };
    await queueOnce(this.#runner, await draftRun(env, policy, skill, { input, key, trigger: { kind: "schedule" } }));
  }

  /** Queues the notices that a channel didn't take, less and less often, for a day. */
  async retryFailed(now: number): Promise<void> {
    if (Math.abs(now - this.#retriedAt) < RETRY_EVERY_MS) return;
    this.#retriedAt = now;
    for (const runId of await this.#slots.failedRuns(skill.name, now - GIVE_UP_AFTER_MS, now)) {
      if (await this.#runner.env.store.requeue(runId)) this.#runner.notifyQueued();
    }
  }
}
