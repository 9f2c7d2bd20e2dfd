import type Anthropic from "@anthropic-ai/sdk";
import type { ModelAnswer, ModelFailure, ModelMessage, ModelRequest } from "../core/model.js";
import type { JsonSchema } from "../core/schema.js";
import { closeSchema, withSchemaInWords } from "./closed-schema.js";

// Every later model, and so any unknown one, rejects it. Bedrock and Vertex add prefixes and suffixes.
const TAKES_TEMPERATURE = /claude-(haiku-4-5|(sonnet|opus)-4-[56])(?!\d)/;
const MOST_OPTIONAL_FIELDS = 24;
const MOST_UNIONS = 16;
const CACHED = { cache_control: { type: "ephemeral" } } as const;

type Body = Anthropic.MessageCreateParamsNonStreaming & { temperature?: number };

export function toBody(request: ModelRequest, maxTokens: number, constrained: boolean): Body {
  const { model, schema, tools, temperature, messages } = request;
  const enforced = schema && constrained ? enforceable(schema) : undefined;
  const system = schema && !enforced ? withSchemaInWords(request.system, schema) : request.system;
  // Only a conversation with tools is sent again, longer. The mark before the last is where the previous request ended.
  const isCached = (index: number): boolean => !!tools && [1, 3].includes(messages.length - index);
  return {
    model,
    max_tokens: maxTokens,
    system: [{ type: "text", text: system, ...(tools && CACHED) }],
    messages: messages.map((message, index) => toMessage(message, isCached(index))),
    tools: tools?.map(({ name, description, schema }) => ({
      name,
      description,
      input_schema: schema as Anthropic.Tool.InputSchema,
    })),
    output_config: enforced && { format: { type: "json_schema", schema: enforced } },
    temperature: TAKES_TEMPERATURE.test(model) ? temperature : undefined,
  };
}

function enforceable(schema: JsonSchema): JsonSchema | undefined {
  const closed = closeSchema(schema);
  return closed && closed.optionalFields <= MOST_OPTIONAL_FIELDS && closed.unions <= MOST_UNIONS
    ? closed.schema
    : undefined;
}

function toMessage(message: ModelMessage, cached: boolean): Anthropic.MessageParam {
  switch (message.role) {
    case "user":
      return { role: "user", content: [{ type: "text", text: message.text, ...(cached && CACHED) }] };
    case "tool":
      return {
        role: "user",
        content: message.results.map(({ id, text, isError }, index) => ({
          type: "tool_result",
          tool_use_id: id,
          content: text,
          is_error: isError,
          ...(cached && index === message.results.length - 1 && CACHED),
        })),
      };
    case "assistant": {
      const { native, text, toolCalls = [] } = message;
      const calls = toolCalls.map((call) => ({ type: "tool_use" as const, ...call }));
      const content = Array.isArray(native) ? native : [...(text.trim() ? [{ type: "text", text }] : []), ...calls];
      // The API refuses a turn that is empty or ends in thinking, although a model can give one.
      const isWhole = ["text", "tool_use"].includes(content.at(-1)?.type);
      return { role: "assistant", content: isWhole ? content : [...content, { type: "text", text: "(no reply)" }] };
    }
  }
}

export function toAnswer(message: Anthropic.Message, sent: Body): ModelAnswer | ModelFailure {
  if (!Array.isArray(message?.content)) {
    return { ok: false, code: "rejected", message: "The reply is not from a Messages API. Check the base URL." };
  }
  const { content, stop_reason: stop, usage: counted } = message;
  const cachedTokens = (counted?.cache_creation_input_tokens ?? 0) + (counted?.cache_read_input_tokens ?? 0);
  const usage = { inputTokens: (counted?.input_tokens ?? 0) + cachedTokens, outputTokens: counted?.output_tokens ?? 0 };
  const fail = (code: ModelFailure["code"], text: string): ModelFailure => ({ ok: false, code, message: text, usage });

  if (stop === "end_turn" || (stop === "tool_use" && sent.tools)) {
    const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
    const toolCalls = content.flatMap((block) =>
      block.type === "tool_use" ? [{ id: block.id, name: block.name, input: block.input }] : [],
    );
    // Thinking is signed and must go back as it came. A turn without any is rebuilt, not stored twice.
    const plain = content.every((block, index) => block.type === "tool_use" || (block.type === "text" && index === 0));
    const native = plain ? undefined : content.filter((block) => block.type !== "text" || block.text.trim());
    return { ok: true, text, toolCalls, native, temperature: sent.temperature ?? null, usage };
  }
  switch (stop) {
    case "refusal": {
      const why = message.stop_details?.explanation ?? message.stop_details?.category;
      return fail("refusal", `The model refused to answer${why ? ` (${why})` : ""}.`);
    }
    case "max_tokens":
      return fail("cut_off", `The model's reply was cut off at ${sent.max_tokens} tokens (max_tokens).`);
    case "model_context_window_exceeded":
      return fail("context_full", `The model's context filled up before its reply ended (${stop}).`);
    case "tool_use":
    case "schema_enforcement_failed":
      return fail("invalid_answer", `The model's reply was not in the required form (${stop}).`);
    default:
      return fail("cut_off", `The model stopped before its reply ended (${stop}).`);
  }
}
