import { z } from "zod";
import type { AgentTask } from "../core/agent.js";
import { SkillError } from "../core/errors.js";
import { parseOrThrow } from "../core/schema.js";
import { toMilliseconds } from "../core/time.js";
import type { Journal } from "./journal.js";

const limitsSchema = z.object({
  maxTurns: z.int().min(1).max(10_000).default(50),
  maxTokens: z.int().min(1).default(5_000_000),
  // setTimeout fires at once for anything longer.
  timeout: z
    .number()
    .min(1)
    .max(2 ** 31 - 1),
});

export type Limits = z.output<typeof limitsSchema>;

export function limitsOf({ maxTurns, maxTokens, timeout = "30m" }: AgentTask): Limits {
  const given = { maxTurns, maxTokens, timeout: toMilliseconds(timeout) };
  return parseOrThrow(limitsSchema, given, "invalid_agent", "The agent's limits are invalid");
}

export function limitReached(option: keyof Limits, amount: string): SkillError {
  const advice = `Give it a smaller task, or raise \`${option}\` and retry the run.`;
  return new SkillError("agent_limit", `The agent reached its limit of ${amount} without an answer. ${advice}`);
}

export type RecordCall = <T>(key: string, work: (signal: AbortSignal) => Promise<T>) => Promise<T>;

/** Records each call with the time that it took, so that the limit holds across a resume and downtime isn't counted. */
export function timedRecorder(journal: Journal, limitMs: number, outer: AbortSignal | undefined): RecordCall {
  let spentMs = 0;

  const timed = async <T>(work: (signal: AbortSignal) => Promise<T>): Promise<{ value: T; ms: number }> => {
    outer?.throwIfAborted();
    const timeIsUp = (): SkillError => limitReached("timeout", `${limitMs / 1000} s`);
    if (spentMs >= limitMs) throw timeIsUp();
    const controller = new AbortController();
    const { signal } = controller;
    const passOn = (): void => controller.abort(outer?.reason);
    const timer = setTimeout(() => controller.abort(timeIsUp()), limitMs - spentMs);
    outer?.addEventListener("abort", passOn);
    const began = performance.now();
    try {
      // A tool may ignore its signal.
      const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
      const value = await Promise.race([aborted, work(signal)]);
      return JSON.parse(JSON.stringify({ value, ms: Math.round(performance.now() - began) }));
    } finally {
      clearTimeout(timer);
      outer?.removeEventListener("abort", passOn);
    }
  };

  return async (key, work) => {
    const { value, ms } = await journal.once(key, () => timed(work));
    spentMs += ms;
    return value;
  };
}
