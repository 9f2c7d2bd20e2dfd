import type { z } from "zod";
import type { Duration } from "./time.js";

export interface ToolContext {
  signal: AbortSignal;
  /** The same when an interrupted call is made again. */
  idempotencyKey: string;
}

export interface Tool<Input extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  input: Input;
  /** What it returns goes to the model. What it throws goes to the model too, as an error. */
  run(input: z.output<Input>, context: ToolContext): unknown;
}

export function tool<Input extends z.ZodType>(definition: Tool<Input>): Tool<Input> {
  return definition;
}

/** A SKILL.md folder, as `readSkillFolder` or the catalog gives it. */
export interface SkillFolderRef {
  name: string;
  description: string;
  dir: string;
}

export interface AgentTask<Answer extends z.ZodType = z.ZodType> {
  task: string;
  /** Material for the task. The model gets it marked as data. */
  evidence?: unknown;
  tools?: readonly Tool[];
  answer: Answer;
  model?: string;
  /** The profile of index/policy.yaml whose instruction skills the agent may load. */
  profile?: string;
  /** More instruction skills that it may load: names in the catalog, or folders. */
  skills?: readonly (string | SkillFolderRef)[];
  /** Instruction skills that are loaded before its first turn. */
  requiredSkills?: readonly (string | SkillFolderRef)[];
  /** Default 50. */
  maxTurns?: number;
  /** Input and output tokens of all turns together, cached ones included. Default 5,000,000. */
  maxTokens?: number;
  /** The time spent in model and tool calls, over all tries. Default 30 minutes. */
  timeout?: Duration;
}
