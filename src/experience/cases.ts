import type { Environment } from "../engine/environment.js";
import { listCorrections } from "../store/experience-corrections.js";
import { pastSteps } from "../store/experience-history.js";
import { questionOf } from "./fingerprint.js";
import type { DecisionCase, Scope } from "./types.js";

const RUNS_READ = 2000;

export interface TestCase extends DecisionCase {
  /** A person's answer: a correction, or the answer to a split vote. */
  expected?: unknown;
}

/** Each step's latest corrected and latest recorded questions, up to `most` of either, each question once. */
export async function findCases(
  env: Environment,
  scope: Scope & { skill: string; step?: string },
  most: number,
): Promise<TestCase[]> {
  const { skill, tenant } = scope;
  const cases = new Map<string, TestCase>();
  const counts = new Map<string, number>();
  const add = (kind: string, found: TestCase): void => {
    const question = questionOf(found);
    const known = cases.get(question);
    // A later run recalls a person's answer, and only the earlier one says that it was a person's.
    if (known && known.expected === undefined) known.expected = found.expected;
    const group = `${kind} ${found.step}`;
    const count = counts.get(group) ?? 0;
    if (known || count >= most) return;
    counts.set(group, count + 1);
    cases.set(question, found);
  };

  for (const { answer, ...found } of await listCorrections(env.database, scope))
    add("corrected", { ...found, expected: answer });
  for await (const { detail, name: step, ...run } of pastSteps(env.database, { skill, tenant }, RUNS_READ)) {
    if (!detail.decision || step !== (scope.step ?? step)) continue;
    const { criteria, evidence, schema, answer: given, source } = detail.decision;
    const expected = source === "person" ? given : undefined;
    add("recorded", { ...run, skill, step, criteria, evidence, schema, given, expected });
  }
  return [...cases.values()];
}
