import { ask, decide, decision, Skill, type Step } from "skillwright";
import { z } from "zod";

type At<K extends Triage["procedure"][number] | "terminate"> = Step<Triage, K>;

export default class Triage extends Skill {
  readonly name = "ticket_triage";
  readonly description = "Use when a new support ticket needs a severity.";
  readonly notFor = ["assigning a ticket to a person"];
  readonly category = "support";
  readonly triggers = ["triage", "工单分级"];
  readonly input = z.object({ text: z.string() });
  readonly procedure = ["clean", "rate", "confirm"] as const;

  clean({ input }: At<"clean">) {
    return input.text.trim();
  }

  @decision()
  rate({ clean }: At<"rate">) {
    return decide({
      criteria: "high: data was lost, or customers cannot pay. Anything else: low.",
      evidence: clean,
      answer: z.object({ severity: z.enum(["low", "high"]) }),
    });
  }

  confirm({ rate }: At<"confirm">) {
    return rate.severity === "high" ? ask({ question: "Page on-call?", answer: z.boolean() }) : false;
  }

  terminate({ rate, confirm }: At<"terminate">) {
    return { artifacts: { severity: rate.severity, page: confirm }, risks: [] };
  }
}
