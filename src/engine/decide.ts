import { SkillError } from "../core/errors.js";
import type { Decision } from "../core/instructions.js";
import { toJson } from "../core/json.js";
import type { Answer, DecisionRecord, Pause } from "../core/records.js";
import { describeIssues, parseOrThrow, toJsonSchema } from "../core/schema.js";
import { rule } from "../experience/rule.js";
import { askPerson, rememberPerson, schemaFromCode } from "../experience/split-vote.js";
import { evidenceText } from "../model/judge.js";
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
    schema: toJsonSchema(decision.answer),
  };
  const ruling = await rule(attempt, decision, options, basis);
  const { fingerprint, recalledFrom } = ruling;
  const record = { ...basis, fingerprint, recalledFrom, durationMs: Math.round(performance.now() - began) };

  if (ruling.ok) {
    const { answer, reason, temperature, votes } = ruling.memory;
    const source = recalledFrom ? "memory" : "model";
    detail.decision = { ...record, source, answer, reason, temperature, votes, repaired: ruling.repaired };
    if (ruling.memory.split) return askPerson(attempt, detail.decision, decision.answer);
    // A transform may change the value that it is given, which is the record's.
    return { kind: "output", value: decision.answer.parse(structuredClone(answer)) };
  }

  const cause = secrets.hideInMessage(ruling.message);
  const { fallback } = decision;
  if (fallback === undefined) {
    const retryable = ruling.code === "unavailable";
    throw new SkillError(`model_${ruling.code}`, `${cause} The decision has no fallback.`, { retryable });
  }
  const ruled: unknown = typeof fallback === "function" ? await fallback() : fallback;
  const value = parseOrThrow(decision.answer, ruled, "invalid_fallback", "The fallback doesn't fit the answer schema");
  const reason = `"${step.name}" was decided by its fallback rule, not by the model. ${cause}`;
  detail.decision = { ...record, source: "fallback", answer: masked(attempt, ruled), reason, temperature: null };
  attempt.addRisk({ code: "decision_fallback", severity: "medium", message: reason });
  return { kind: "output", value };
}

/** Takes a person's answer to a split vote as the decision. */
export async function resumeDecision(attempt: Attempt, pause: Pause, given: Answer): Promise<StepOutcome> {
  const { detail } = attempt;
  const split = pause.step.detail.decision as DecisionRecord;
  const answer = masked(attempt, given.value);
  const schema = await schemaFromCode(attempt);
  const parsed = schema?.safeParse(structuredClone(answer));
  if (schema && parsed?.error)
    return askPerson(attempt, split, schema, `That answer was refused: ${describeIssues(parsed.error)}. `);

  detail.question = { text: pause.questions[0].text, ...given, value: answer };
  const reason = `The votes were split, so ${given.by} decided.`;
  detail.decision = { ...split, source: "person", answer, reason, recalledFrom: undefined };
  await rememberPerson(attempt, detail.decision);
  return { kind: "output", value: parsed ? parsed.data : answer };
}

const masked = ({ execution }: Attempt, answer: unknown): unknown =>
  JSON.parse(execution.secrets.hideInData(toJson(answer)));
