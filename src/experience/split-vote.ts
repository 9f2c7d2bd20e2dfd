import { z } from "zod";
import { SkillError } from "../core/errors.js";
import { asInstruction } from "../core/instructions.js";
import { toJson } from "../core/json.js";
import type { DecisionRecord } from "../core/records.js";
import { carryOutAsk } from "../engine/ask.js";
import type { Attempt } from "../engine/attempt.js";
import { stepArgument } from "../engine/context.js";
import type { StepOutcome } from "../engine/outcome.js";
import { MemoryTable } from "../store/experience-memory.js";
import { sameChoices, tally } from "./choices.js";

const NEEDS_CODE = "skillwright:answer-needs-code";
const MOST_SHOWN = 1500;

/** Parks the run on a question that shows the votes, the criteria and the evidence. */
export async function askPerson(
  attempt: Attempt,
  { votes = [], schema, criteria, evidence }: DecisionRecord,
  answer: z.ZodType,
  preface = "",
): Promise<StepOutcome> {
  const cut = (text: string): string => (text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}…` : text);
  const question = [
    `${preface}The model's votes on "${attempt.step.name}" were split. Which answer is right?`,
    ...tally(votes, schema).map(({ index, count }) => `${count} for ${cut(toJson(votes[index]))}`),
    `Criteria: ${cut(criteria)}`,
    `Evidence: ${cut(evidence)}`,
  ].join("\n");
  const plain = isPlainJson(answer);
  if (!plain) await attempt.once(NEEDS_CODE, () => true);
  const outcome = carryOutAsk(attempt, { question, answer: plain ? answer : z.unknown() });
  if (outcome.kind !== "pause") return outcome;
  if (!plain) outcome.pause.questions[0].schema = schema;
  return { ...outcome, pause: { ...outcome.pause, kind: "vote" } };
}

/** The step's own schema, if the stored JSON Schema couldn't do its work. Only then is the step run again. */
export async function schemaFromCode(attempt: Attempt): Promise<z.ZodType | undefined> {
  if (!(await attempt.recorded(NEEDS_CODE))) return undefined;
  const { risks, notes } = structuredClone(attempt.detail);
  const instruction = asInstruction(await attempt.step.method(stepArgument(attempt)));
  Object.assign(attempt.detail, { risks, notes });
  if (instruction?.kind === "decide") return instruction.body.answer;
  throw new SkillError("not_a_decision", `The step "${attempt.step.name}" no longer returns decide() for this run.`);
}

export async function rememberPerson(attempt: Attempt, record: DecisionRecord): Promise<void> {
  const { execution } = attempt;
  const { env, run, lease } = execution;
  const { fingerprint, answer, reason, votes, schema } = record;
  if (!fingerprint) return;
  const table = new MemoryTable(env.database);
  const memory = { answer, reason, votes, temperature: null };
  if (await execution.stored(table.save(fingerprint, run.id, memory, env.clock.now().getTime(), true))) return;
  const first = await execution.stored(table.find(fingerprint, lease));
  if (typeof first !== "object" || sameChoices(first.answer, answer, schema)) return;
  const message = `Run ${first.runId} got another answer to the same question, and later runs get that one. To change it, correct this run.`;
  attempt.addRisk({ code: "answers_differ", severity: "medium", message });
}

function isPlainJson(schema: z.ZodType): boolean {
  let plain = true;
  const override = ({ zodSchema }: { zodSchema: z.core.$ZodTypes }): void => {
    const { type, checks = [] } = zodSchema._zod.def;
    if (["pipe", "catch"].includes(type) || checks.some(({ _zod }) => ["custom", "overwrite"].includes(_zod.def.check)))
      plain = false;
  };
  try {
    z.toJSONSchema(schema, { override });
    return plain;
  } catch {
    return false;
  }
}
