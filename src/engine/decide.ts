import { SkillError } from "../core/errors.js";
import type { Decision } from "../core/instructions.js";
import { addUsage } from "../core/model.js";
import { parseOrThrow, toJsonSchema } from "../core/schema.js";
import { evidenceText, judge } from "../model/judge.js";
import type { Attempt } from "./attempt.js";
import type { StepOutcome } from "./outcome.js";

export async function carryOutDecision(attempt: Attempt, decision: Decision): Promise<StepOutcome> {
  const { execution, step, detail } = attempt;
  const options = step.policy.decision;
  if (!options) {
    throw new SkillError("not_a_decision", `The step "${step.name}" returned decide(), so mark it with @decision().`);
  }
  const { env, secrets } = execution;
  const began = performance.now();
  const basis = {
    model: env.model.nameFor("decision", options.model),
    criteria: secrets.hideInData(decision.criteria),
    evidence: secrets.hideInData(evidenceText(decision.evidence)),
  };
  const verdict = await judge(env.model, {
    ...basis,
    answer: decision.answer,
    lessons: attempt.lessons.map((lesson) => lesson.text),
    temperature: options.temperature,
    signal: attempt.signal,
  });
  detail.usage = addUsage(detail.usage, verdict.usage);
  const record = { ...basis, schema: toJsonSchema(decision.answer), durationMs: Math.round(performance.now() - began) };

  if (verdict.ok) {
    const { json, reason, temperature, repaired } = verdict;
    detail.decision = { ...record, source: "model", answer: json, reason, temperature, repaired };
    return { kind: "output", value: verdict.value };
  }

  const cause = secrets.hideInMessage(verdict.message);
  const { fallback } = decision;
  if (fallback === undefined) {
    const retryable = verdict.code === "unavailable";
    throw new SkillError(`model_${verdict.code}`, `${cause} The decision has no fallback.`, { retryable });
  }
  const answer: unknown = typeof fallback === "function" ? await fallback() : fallback;
  const value = parseOrThrow(decision.answer, answer, "invalid_fallback", "The fallback doesn't fit the answer schema");
  const reason = `"${step.name}" was decided by its fallback rule, not by the model. ${cause}`;
  detail.decision = { ...record, source: "fallback", answer, reason, temperature: null };
  attempt.addRisk({ code: "decision_fallback", severity: "medium", message: reason });
  return { kind: "output", value };
}
