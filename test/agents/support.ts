import { agent, step, tool } from "skillwright";
import { z } from "zod";
import { skillOf, testRuntime } from "../support/runtime.js";

export const add = tool({
  name: "add",
  description: "Adds two numbers.",
  input: z.object({ a: z.number(), b: z.number() }),
  run: ({ a, b }) => a + b,
});

export const toolOf = (name: string, run) =>
  tool({ name, description: `Does ${name}.`, input: z.looseObject({}), run });

/** Runs a skill whose one step is an agent, and gives its result with the step's row. */
export async function runTask(model, task = {}, { policy = {}, signal = undefined, ...options } = {}) {
  const work = (context) =>
    agent({ task: "Work it out.", answer: z.number(), ...(typeof task === "function" ? task(context) : task) });
  const skill = skillOf("working", { work });
  step(policy)(skill, "work");
  const runtime = testRuntime([skill], { model, ...options });
  const result = await runtime.runSkill("working", { input: {}, signal });
  const report = await runtime.getRun(result.runId);
  return { ...result, runtime, report, step: report.steps[0] };
}

export const count = (text: string, part: string) => text.split(part).length - 1;
