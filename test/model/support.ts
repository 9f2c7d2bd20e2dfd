import { decide, decision } from "skillwright";
import { z } from "zod";
import { skillOf, testRuntime } from "../support/runtime.js";

export const severity = z.enum(["low", "high"]);

/** Runs a skill whose one step is a decision, and gives its result with the step's row. */
export async function runDecision(model, question = {}, { policy = {}, signal = undefined, ...options } = {}) {
  const rate = () => decide({ criteria: "high: data was lost.", evidence: "All gone.", answer: severity, ...question });
  const skill = skillOf("rating", { rate });
  decision(policy)(skill, "rate");
  const runtime = testRuntime([skill], { model, ...options });
  const result = await runtime.runSkill("rating", { input: {}, signal });
  const report = await runtime.getRun(result.runId);
  return { ...result, runtime, step: report.steps[0] };
}
