import { SkillError } from "./errors.js";
import type { JsonSchema } from "./schema.js";

export interface ToolDescription {
  name: string;
  description: string;
  schema: JsonSchema;
}

export interface ToolCall {
  id: string;
  name: string;
  input: unknown;
}

export type ModelMessage =
  | { role: "user"; text: string }
  /** `native` is the provider's own form of the turn, which some models need sent back untouched. */
  | { role: "assistant"; text: string; toolCalls?: ToolCall[]; native?: unknown }
  | { role: "tool"; results: { id: string; text: string; isError?: boolean }[] };

export type ModelPurpose = "decision" | "agent";

export interface ModelRequest {
  purpose: ModelPurpose;
  /** A name that `Model.nameFor` gave. */
  model: string;
  system: string;
  messages: ModelMessage[];
  /** The shape that the reply's text must have. */
  schema?: JsonSchema;
  tools?: ToolDescription[];
  temperature?: number;
  signal?: AbortSignal;
}

export interface Usage {
  /** All of the prompt, cached or not. */
  inputTokens: number;
  outputTokens: number;
}

export interface ModelAnswer {
  ok: true;
  text: string;
  toolCalls: ToolCall[];
  native?: unknown;
  /** The temperature that was sent: null for a model that takes none. */
  temperature: number | null;
  usage: Usage;
}

export interface ModelFailure {
  ok: false;
  code: "no_credentials" | "refusal" | "cut_off" | "context_full" | "unavailable" | "rejected" | "invalid_answer";
  message: string;
  usage?: Usage;
}

export interface Model {
  /** For traces, such as "anthropic" or "openai". */
  readonly provider?: string;
  /** The size of the context window, which tells an agent when to compact. Default 200,000. */
  readonly contextTokens?: number;
  /** The model that a request goes to, given the one that the step named, if any. */
  nameFor(purpose: ModelPurpose, requested?: string): string;
  /** A failure of the model or its service is a value. Only misuse, or an abort, throws. */
  generate(request: ModelRequest): Promise<ModelAnswer | ModelFailure>;
}

/** For a failure that ends a step. Only an outage is worth a retry. */
export function modelError({ code, message }: ModelFailure): SkillError {
  return new SkillError(`model_${code}`, message, { retryable: code === "unavailable" });
}

export function addUsage(...usages: (Usage | undefined)[]): Usage {
  const total = { inputTokens: 0, outputTokens: 0 };
  for (const usage of usages) {
    total.inputTokens += usage?.inputTokens ?? 0;
    total.outputTokens += usage?.outputTokens ?? 0;
  }
  return total;
}
