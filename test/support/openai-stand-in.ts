import { openaiCompatible } from "skillwright/models";
import { must, Refused, serveModel, tokensIn } from "./model-stand-in.js";

const FIELDS = ["model", "messages", "tools", "response_format", "temperature", "max_tokens"];

function checkStrict(node) {
  const fields = Object.keys(node.properties ?? {});
  must(node.type !== "object" || node.additionalProperties === false, "'additionalProperties' must be false");
  for (const field of fields) must(node.required?.includes(field), `'required' must include '${field}'`);
  must(!node.oneOf, "'oneOf' is not permitted");
  for (const child of [Object.values(node.properties ?? {}), node.anyOf ?? [], node.items ?? []].flat()) {
    checkStrict(child);
  }
}

function check(body, contextTokens: number) {
  for (const field of Object.keys(body)) must(FIELDS.includes(field), `Unrecognized request argument: ${field}`);
  must(["local", "reasoner"].includes(body.model), `model "${body.model}" not found`, 404);
  if (body.model === "reasoner" && (body.temperature ?? 1) !== 1) {
    throw new Refused("Unsupported value: 'temperature' does not support 0 with this model.", 400, "temperature");
  }
  const format = body.response_format?.json_schema;
  must(!format || (format.name && format.schema.type === "object"), "json_schema needs a name and an object schema");
  if (format?.strict) checkStrict(format.schema);
  let open: string[] = [];
  for (const message of body.messages) {
    must(typeof message.content === "string", "content must be a string");
    if (message.role === "tool") must(open.shift() === message.tool_call_id, "a tool message must answer a tool call");
    else must(open.length === 0, "each tool call needs a tool message");
    must(message.tool_calls?.length !== 0, "tool_calls must not be empty");
    for (const call of message.tool_calls ?? []) JSON.parse(call.function.arguments);
    open = message.tool_calls?.map((call) => call.id) ?? open;
  }
  must(tokensIn(body.messages) <= contextTokens, `This model's maximum context length is ${contextTokens} tokens.`);
}

function answer({ text, calls, stop, refusal }, body, number: number) {
  const toolCalls = calls.map(({ name, input }, index: number) => ({
    id: `call_${number}_${index}`,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
  }));
  const message = { role: "assistant", content: text ?? null, refusal, tool_calls: calls[0] && toolCalls };
  return {
    id: `chatcmpl-${number}`,
    object: "chat.completion",
    model: body.model,
    choices: [{ index: 0, message, finish_reason: stop ?? (calls.length > 0 ? "tool_calls" : "stop") }],
    usage: { prompt_tokens: tokensIn(body.messages), completion_tokens: tokensIn(message) },
  };
}

/** A strict stand-in for chat completions, with the models "local" and "reasoner"; see `serveModel` for `script`. */
export async function openaiStandIn(script, { contextTokens = 32_000 } = {}) {
  const protocol = {
    path: "/v1/chat/completions",
    check: (body) => check(body, contextTokens),
    read: ({ messages }) => ({ system: messages[0].content, last: messages.at(-1).content }),
    answer,
    error: ({ message, param }) => ({ error: { message, type: "invalid_request_error", param, code: null } }),
  };
  const server = await serveModel(protocol, script);
  const options = { baseURL: `${server.url}/v1`, model: "local" };
  const env = { SKILLWRIGHT_OPENAI_URL: options.baseURL, SKILLWRIGHT_MODEL: options.model };
  return { ...server, options, env, model: openaiCompatible(options) };
}
