import { z } from "zod";
import { SkillError } from "../core/errors.js";
import type { Answer, Pause } from "../core/records.js";
import { carryOutAsk, resumeAsk } from "./ask.js";
import type { Attempt } from "./attempt.js";
import type { StepOutcome } from "./outcome.js";

export function carryOutSendBack(attempt: Attempt, findings: string[]): StepOutcome {
  const { step, execution, detail } = attempt;
  const { gate } = step.policy;
  if (!gate)
    throw new SkillError("not_a_gate", `The step "${step.name}" returned sendBack(), so mark it with @gate().`);
  detail.backTo = gate.backTo;
  detail.findings = findings.map((finding) => execution.secrets.hideInMessage(finding));

  const used = execution.progress.rows.filter((row) => row.name === step.name && row.status === "sent_back").length;
  if (used < gate.times) return { kind: "sent_back" };
  const question = [
    `"${step.name}" still doesn't pass, after sending the run back ${used} times:`,
    ...detail.findings.map((finding) => `- ${finding}`),
    `Go back to "${gate.backTo}" once more? If not, the run fails.`,
  ].join("\n");
  return carryOutAsk(attempt, { question, answer: z.boolean() }, "gate");
}

export function resumeGate(attempt: Attempt, pause: Pause, answer: Answer): StepOutcome {
  resumeAsk(attempt, pause, answer);
  if (answer.value) return { kind: "sent_back" };
  throw new SkillError("gate_failed", `"${attempt.step.name}" did not pass: ${attempt.detail.findings?.join("; ")}`);
}
