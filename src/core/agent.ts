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

export interface AgentTask<Answer extends z.ZodType = z.ZodType> {
  task: string;
  /** Material for the task. The model gets it marked as data. */
  evidence?: unknown;
  tools?: readonly Tool[];
  answer: Answer;
  model?: string;
  /** The profile of index/policy.yaml whose instruction skills the agent may load. */
  profile?: string;
  maxTurns?: number;
  maxTokens?: number;
  timeout?: Duration;
}
