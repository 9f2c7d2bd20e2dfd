import type OpenAI from "openai";
import { SkillError } from "../core/errors.js";
import type { Model, ModelAnswer, ModelFailure, ModelMessage, ModelRequest, ToolCall } from "../core/model.js";
import { closeSchema, withSchemaInWords } from "./closed-schema.js";
import { failureOf, tamed } from "./http-errors.js";
import type { OpenAiCompatibleOptions } from "./openai.js";
import type { Patience } from "./provider.js";

type Body = OpenAI.ChatCompletionCreateParamsNonStreaming;

export async function connect(options: OpenAiCompatibleOptions, patience: Patience): Promise<Model["generate"]> {
  const { baseURL, apiKey, headers, maxOutputTokens } = options;
  const { maxWaitMs, ...limits } = patience;
  const sdk = await import("openai").catch((cause) => {
    if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new SkillError("missing_package", "An OpenAI-compatible model needs a package: npm install openai", {
      cause,
    });
  });
  const client = new sdk.OpenAI({
    ...limits,
    baseURL,
    // Left unset, these would be read from OPENAI_API_KEY and its like, and sent to whatever server this is.
    apiKey: apiKey || "none",
    adminAPIKey: null,
    organization: null,
    project: null,
    defaultHeaders: headers,
    fetch: async (url, init) => tamed(await fetch(url, init), init?.headers, maxWaitMs),
  });
  // Reasoning models reject the parameter, and only their error says so.
  const withoutTemperature = new Set<string>();

  return async (request) => {
    for (;;) {
      const temperature = withoutTemperature.has(request.model) ? undefined : request.temperature;
      const body = { ...toBody(request), temperature, max_tokens: maxOutputTokens };
      try {
        return toAnswer(await client.chat.completions.create(body, { signal: request.signal }), body);
      } catch (error) {
        request.signal?.throwIfAborted();
        const failure = failureOf(error, apiKey);
        if (temperature === undefined || (error as { param?: string }).param !== "temperature") return failure;
        withoutTemperature.add(request.model);
      }
    }
  };
}

function toBody({ model, system, messages, schema, tools }: ModelRequest): Body {
  const closed = schema && closeSchema(schema);
  return {
    model,
    messages: [
      // Local servers constrain the tokens, but don't show the model the schema or its descriptions.
      { role: "system", content: schema ? withSchemaInWords(system, schema) : system },
      ...messages.flatMap(toMessages),
    ],
    tools: tools?.map(({ schema: parameters, ...named }) => ({ type: "function", function: { ...named, parameters } })),
    response_format: schema && {
      type: "json_schema",
      json_schema: { name: "answer", schema: closed?.schema ?? schema, strict: closed?.optionalFields === 0 },
    },
  };
}

function toMessages(message: ModelMessage): OpenAI.ChatCompletionMessageParam[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "tool") {
    return message.results.map(({ id, text, isError }) => ({
      role: "tool",
      tool_call_id: id,
      content: isError ? `Error: ${text}` : text,
    }));
  }
  const calls = (message.toolCalls ?? []).map(({ id, name, input }) => ({
    id,
    type: "function" as const,
    // Servers parse earlier arguments, so ones that were not an object can't be sent back.
    function: { name, arguments: JSON.stringify(typeof input === "object" && input ? input : {}) },
  }));
  return [{ role: "assistant", content: message.text, tool_calls: calls.length > 0 ? calls : undefined }];
}

function toAnswer(completion: OpenAI.ChatCompletion, sent: Body): ModelAnswer | ModelFailure {
  const choice = completion?.choices?.[0];
  if (!choice?.message) {
    return { ok: false, code: "rejected", message: "The reply is not a chat completion. Check the server's URL." };
  }
  const { message, finish_reason: stop } = choice;
  const counted = completion.usage;
  const usage = { inputTokens: counted?.prompt_tokens ?? 0, outputTokens: counted?.completion_tokens ?? 0 };
  if (message.refusal || stop === "content_filter") {
    return { ok: false, code: "refusal", message: `The model refused to answer (${message.refusal || stop}).`, usage };
  }
  if (stop === "length")
    return { ok: false, code: "cut_off", message: "The model's reply was cut off (length).", usage };
  const toolCalls = (message.tool_calls ?? []).flatMap((call) => ("function" in call ? [toToolCall(call)] : []));
  return { ok: true, text: message.content ?? "", toolCalls, temperature: sent.temperature ?? null, usage };
}

function toToolCall({ id, function: called }: OpenAI.ChatCompletionMessageFunctionToolCall): ToolCall {
  try {
    return { id, name: called.name, input: JSON.parse(called.arguments || "{}") };
  } catch {
    // The tool's schema refuses it, which tells the model to try again.
    return { id, name: called.name, input: called.arguments };
  }
}
