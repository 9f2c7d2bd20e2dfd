import { SkillError } from "../core/errors.js";
import { asInstruction } from "../core/instructions.js";
import type { LoadedSkill } from "../core/load-skill.js";
import type { RunRecord } from "../core/records.js";
import type { Environment } from "../engine/environment.js";
import { Progress } from "../engine/progress.js";
import { evidenceText, type Judgement } from "../model/judge.js";

/**
 * Has a decision's method build its question again from a run's stored data. It gets no services and no
 * way to store anything, so it cannot act. Gives undefined if it decides without the model now.
 */
export async function rebuildQuestion(
  env: Environment,
  skill: LoadedSkill,
  step: string,
  run: RunRecord,
): Promise<Pick<Judgement<unknown>, "criteria" | "evidence" | "answer"> | undefined> {
  const rows = await env.store.steps(run.id);
  const position = rows.findLastIndex(({ name, detail }) => name === step && detail.decision);
  const { outputs, findings } = new Progress(rows.slice(0, position));
  const { id, tenant, createdAt, setting } = run;
  const ignore = (): void => {};
  const known: Record<string | symbol, unknown> = {
    input: run.input.read(),
    findings,
    attempt: 1,
    clock: { now: () => new Date(rows[position]?.startedAt ?? createdAt) },
    run: { id, skill: skill.name, version: skill.version, tenant, startedAt: new Date(createdAt), ...setting },
    log: env.logger,
    addRisk: ignore,
    note: ignore,
    ...Object.fromEntries([...outputs].map(([name, output]) => [name, output.read()])),
  };
  const argument = new Proxy(known, {
    get(_, name) {
      if (name in known || typeof name === "symbol") return known[name];
      throw new SkillError("not_replayable", `The step reads "${name}", which a replay of this run doesn't have.`);
    },
  });

  const instruction = asInstruction(await skill.steps.find(({ name }) => name === step)?.method(argument));
  if (instruction?.kind !== "decide") return undefined;
  const { criteria, evidence, answer } = instruction.body;
  return {
    criteria: env.secrets.hideInData(criteria),
    evidence: env.secrets.hideInData(evidenceText(evidence)),
    answer,
  };
}
