import { addUsage, type Model, type ModelFailure, type Usage } from "../core/model.js";
import type { JsonSchema } from "../core/schema.js";
import { type Judgement, judge } from "../model/judge.js";
import type { Agreement } from "../store/experience-figures.js";
import type { Memory } from "../store/experience-memory.js";
import { tally } from "./choices.js";

export type Ruling =
  { ok: true; memory: Memory; repaired?: boolean; memorable: boolean } | Pick<ModelFailure, "ok" | "code" | "message">;

/** Takes `votes` samples side by side. An answer needs more than half of them, failed ones included. */
export async function takeVotes(
  model: Model,
  question: Judgement<unknown>,
  schema: JsonSchema,
  votes: number,
): Promise<{ ruling: Ruling; usage: Usage; agreement?: Agreement }> {
  const verdicts = await Promise.all(Array.from({ length: votes }, () => judge(model, question)));
  const usage = addUsage(...verdicts.map((verdict) => verdict.usage));
  const cast = verdicts.filter((verdict) => verdict.ok);
  const failure = verdicts.find((verdict) => !verdict.ok);
  const answers = cast.map((verdict) => verdict.json);
  const [{ index, count } = { index: 0, count: 0 }, runnerUp] = tally(answers, schema);
  const agreement = cast.length > 1 ? { samples: cast.length, agreeing: count } : undefined;

  const winner = cast[index];
  const common = { temperature: winner?.temperature ?? null, votes: votes > 1 ? answers : undefined };
  if (winner && count > votes / 2) {
    const memory = { ...common, answer: winner.json, reason: winner.reason };
    return { ruling: { ok: true, memory, repaired: winner.repaired, memorable: true }, usage, agreement };
  }
  // Those that answered agree, so what is lacking is the model, not a person.
  if (failure && !runnerUp) return { ruling: failure, usage, agreement };
  const memory = { ...common, split: true as const, reason: `No answer had a majority of ${votes} votes.` };
  return { ruling: { ok: true, memory, memorable: !failure }, usage, agreement };
}
