import type { Tool, ToolContext } from "../core/agent.js";
import { listChoices, messageOf, SkillError } from "../core/errors.js";
import type { ToolCall, ToolDescription } from "../core/model.js";
import { check, schemaForModel } from "../model/answer.js";
import { evidenceText } from "../model/markers.js";

export interface ToolResult {
  text: string;
  isError?: boolean;
}

/** Tools as a model is told of them. Refuses what a provider would refuse. */
export function describeTools(tools: readonly Tool[]): ToolDescription[] {
  return tools.map(({ name, description, input }, index) => {
    const refuse = (problem: string): never => {
      throw new SkillError("invalid_agent", `The tool "${name}" ${problem}.`);
    };
    if (!/^[\w-]{1,64}$/.test(name)) refuse('needs a name of 1 to 64 ASCII letters, digits, "_" or "-"');
    if (tools.findIndex((other) => other.name === name) !== index) refuse("has the name of another, or of a built-in");
    const schema = typeof input?.safeParse === "function" && schemaForModel(input, `The input of "${name}"`);
    return schema && schema.type === "object"
      ? { name, description, schema }
      : refuse("needs a z.object() as its input");
  });
}

/** Checks a model's call and runs it. Whatever the model could mend or work around is a result. */
export async function callTool(
  tools: readonly Tool[],
  call: Pick<ToolCall, "name" | "input">,
  context: ToolContext,
): Promise<ToolResult> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) {
    const names = listChoices(tools.map(({ name }) => name));
    return { text: `There is no tool "${call.name}". The tools are: ${names}.`, isError: true };
  }
  try {
    const input = await check(tool.input, call.input);
    if (!input.ok) return { text: `The input is invalid: ${input.problem}.`, isError: true };
    const output = await tool.run(input.value, context);
    return { text: output === undefined ? "Done." : evidenceText(output) || "(empty)" };
  } catch (error) {
    context.signal.throwIfAborted();
    // Only a person can install one, so it is the person who must be told.
    if (error instanceof SkillError && error.code === "sandbox_unavailable") throw error;
    return { text: messageOf(error) || "The tool failed.", isError: true };
  }
}
