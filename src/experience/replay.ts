import { z } from "zod";
import { mapLimited } from "../catalog/map-limited.js";
import { SkillError } from "../core/errors.js";
import type { Environment } from "../engine/environment.js";
import { type Judgement, judge, type Verdict } from "../model/judge.js";
import type { TestCase } from "./cases.js";
import { sameChoices, tally } from "./choices.js";
import type { ReplayedCase } from "./types.js";

const CONCURRENT_CALLS = 8;

export interface Replay {
  found: TestCase;
  /** What goes over the recorded criteria, evidence and schema. */
  question: Pick<Judgement<unknown>, "model"> & Partial<Judgement<unknown>>;
}

/** Asks each case `times` times. It neither reads nor writes the memory. */
export async function replay(
  env: Environment,
  replays: readonly Replay[],
  times: number,
): Promise<{ cases: ReplayedCase[]; tokens: number }> {
  const calls = replays.flatMap(({ found: { criteria, evidence, schema }, question }) =>
    Array<Judgement<unknown>>(times).fill({ criteria, evidence, answer: z.fromJSONSchema(schema), ...question }),
  );
  const verdicts = await mapLimited(calls, CONCURRENT_CALLS, async (question) => {
    const verdict = await judge(env.model, question);
    if (verdict.ok || verdict.code !== "no_credentials") return verdict;
    throw new SkillError("model_no_credentials", `Decisions cannot be replayed. ${verdict.message}`);
  });
  return {
    cases: replays.map(({ found }, index) => score(env, found, verdicts.slice(index * times, (index + 1) * times))),
    tokens: verdicts.reduce((total, { usage }) => total + usage.inputTokens + usage.outputTokens, 0),
  };
}

function score(env: Environment, found: TestCase, verdicts: readonly Verdict<unknown>[]): ReplayedCase {
  const { runId, tenant, given, expected, schema } = found;
  const got = verdicts.flatMap((verdict) => (verdict.ok ? [verdict.json] : []));
  const answers = tally(got, schema).map(({ index, count }) => ({ answer: got[index], count }));
  return {
    runId,
    tenant,
    answers,
    given,
    expected,
    right: expected === undefined ? undefined : got.filter((answer) => sameChoices(answer, expected, schema)).length,
    flips: answers.length > 1,
    changed: answers[0] !== undefined && !sameChoices(answers[0].answer, given, schema),
    errors: verdicts.flatMap((verdict) => (verdict.ok ? [] : [env.secrets.hideInMessage(verdict.message)])),
  };
}
