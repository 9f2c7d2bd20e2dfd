import type { DecisionOptions } from "../core/decorators.js";
import type { Decision } from "../core/instructions.js";
import { addUsage } from "../core/model.js";
import type { DecisionRecord } from "../core/records.js";
import type { Attempt } from "../engine/attempt.js";
import { findCorrection } from "../store/experience-corrections.js";
import { addAgreement } from "../store/experience-figures.js";
import { fingerprintOf, questionOf } from "./fingerprint.js";
import { type Settled, settle } from "./memory.js";
import { type Ruling, takeVotes } from "./votes.js";

export type Basis = Pick<DecisionRecord, "model" | "criteria" | "evidence" | "schema">;

/** Finds a decision's answer: a person's correction, else the remembered one, else the model's. */
export async function rule(
  attempt: Attempt,
  decision: Decision,
  { votes = 1, temperature, remember = true }: DecisionOptions,
  basis: Basis,
): Promise<Settled & { fingerprint?: string }> {
  const { execution, step, detail, signal } = attempt;
  const { env, run } = execution;
  const { tenant, pin } = run;
  const lessons = attempt.lessons.map((lesson) => lesson.text);
  const fits = (answer: unknown): boolean => decision.answer.safeParse(answer).success;

  const askModel = async (): Promise<Ruling> => {
    const { schema, ...prompt } = basis;
    const judgement = { ...prompt, answer: decision.answer, lessons, temperature, signal };
    const { ruling, usage, agreement } = await takeVotes(env.model, judgement, schema, votes);
    detail.usage = addUsage(detail.usage, usage);
    const at = env.clock.now().getTime();
    if (agreement) await execution.stored(addAgreement(env.database, { ...pin, tenant }, at, agreement));
    return ruling;
  };
  if (!(decision.remember ?? remember)) return askModel();

  const question = questionOf({ ...basis, tenant, skill: pin.skill, step: step.name });
  const fingerprint = fingerprintOf(question, { version: pin.version, model: basis.model, votes, lessons });
  const correction = await execution.stored(findCorrection(env.database, question));
  if (correction && fits(correction.answer)) {
    const { answer, by, runId, reason: why } = correction;
    const memory = { answer, reason: `Corrected by ${by}${why ? `: ${why}` : "."}`, temperature: null };
    return { ok: true, memory, memorable: true, recalledFrom: runId, fingerprint };
  }
  if (correction) {
    const message = `The correction of run ${correction.runId} doesn't fit the answer schema, and was not used.`;
    attempt.addRisk({ code: "correction_ignored", severity: "medium", message });
  }
  return { ...(await settle(attempt, { fingerprint, fits, askModel })), fingerprint };
}
