import { createHash } from "node:crypto";
import { anthropic } from "skillwright/models";
import { must, serveModel, tokensIn } from "./model-stand-in.js";

export const API_KEY = "sk-ant-stand-in-0123456789abcdef";

const OLD_VERSION = "2023-06-01";
const OLDER_MODELS = /claude-(haiku-4-5|sonnet-4-6|opus-4-6)/;
const NEWER_MODELS = /claude-(haiku-5-5|sonnet-5-6|opus-5-6)/;
const FIELDS = "model max_tokens messages system tools tool_choice output_config thinking cache_control".split(" ");
const KEYWORDS = `type enum const anyOf allOf $ref $defs default required additionalProperties properties items format
  pattern minItems title description`.split(/\s+/);
const FORMATS = "date-time time date duration email hostname uri ipv4 ipv6 uuid".split(" ");
const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const ofType = (message, type: string) => blocksOf(message?.content).filter((block) => block.type === type);
const promptTokens = (body) => tokensIn([body.system, body.tools, body.messages]);

/** Stands for the signature that binds a thinking block to all that came before it. */
function signature(body, upTo: number) {
  const prefix = [body.system, body.tools, body.messages.slice(0, upTo)];
  const text = JSON.stringify(prefix, (key, value) => (key === "cache_control" ? undefined : value));
  return createHash("sha256").update(text).digest("base64");
}

function checkSchema(root) {
  const counts = { optional: 0, unions: 0 };
  const visit = (node, refs: string[]) => {
    for (const keyword of Object.keys(node)) must(KEYWORDS.includes(keyword), `schema: '${keyword}' is not supported`);
    if (node.$ref) {
      must(node.$ref !== "#" && !refs.includes(node.$ref), "schema: recursive schemas are not supported");
      return visit(root.$defs[node.$ref.replace("#/$defs/", "")], [...refs, node.$ref]);
    }
    must(node.type || node.anyOf || node.allOf || node.enum || "const" in node, "schema: a type is required");
    must(!node.anyOf || !(node.type || node.properties), "schema: 'anyOf' cannot stand beside 'type'");
    must(!node.format || FORMATS.includes(node.format), `schema: format '${node.format}' is not supported`);
    must(!(node.minItems > 1), "schema: 'minItems' must be 0 or 1");
    must(node.type !== "object" || node.additionalProperties === false, "schema: 'additionalProperties' must be false");
    const fields = Object.values(node.properties ?? {});
    counts.optional += fields.length - (node.required?.length ?? 0);
    if (node.anyOf || Array.isArray(node.type)) counts.unions++;
    for (const child of [...fields, ...(node.anyOf ?? []), ...(node.allOf ?? []), node.items ?? []].flat()) {
      visit(child, refs);
    }
  };
  visit(root, []);
  must(counts.optional <= 24, "Schemas contains too many optional parameters (limit: 24)");
  must(counts.unions <= 16, "Schemas contains too many parameters with union types (limit: 16)");
}

function checkMessages(body, thinks: boolean) {
  must(body.messages?.[0]?.role === "user", "messages: the first message must be the user's");
  must(!thinks || body.messages.at(-1).role === "user", "This model does not support prefill");
  body.messages.forEach((message, index: number) => {
    const at = `messages.${index}`;
    must(blocksOf(message.content).length > 0, `${at}: content must not be empty`);
    for (const block of ofType(message, "text")) must(block.text.trim(), `${at}: text blocks must not be blank`);
    const results = ofType(message, "tool_result");
    const asked = ofType(body.messages[index - 1], "tool_use").map((block) => block.id);
    must(`${results.map((block) => block.tool_use_id)}` === `${asked}`, `${at}: each tool_use needs its tool_result`);
    for (const block of results) must(!block.is_error || block.content, `${at}: an error result needs content`);
    if (!thinks || message.role !== "assistant") return;
    must(ofType(message, "thinking").length > 0, `${at}: thinking blocks must be sent back`);
    must(
      message.content.at(-1).type !== "thinking",
      `${at}: The final block in an assistant message cannot be thinking`,
    );
  });
  // The last signature covers every earlier turn.
  const last = body.messages.findLastIndex((message) => message.role === "assistant");
  const signed = ofType(body.messages[last], "thinking")[0]?.signature;
  must(!signed || signed === signature(body, last), `messages.${last}: an earlier turn was edited`);
}

function check(body, headers, contextTokens: number) {
  const version = headers["anthropic-version"];
  const thinks = NEWER_MODELS.test(body.model);
  must(headers.authorization === `Bearer ${API_KEY}`, `invalid key: ${headers.authorization}`, 401);
  must([OLD_VERSION, "2026-10-21"].includes(version), "anthropic-version: unknown version");
  must(thinks || OLDER_MODELS.test(body.model), `model: ${body.model}`, 404);
  const allowed = version === OLD_VERSION ? [...FIELDS, "temperature"] : FIELDS;
  for (const field of Object.keys(body)) must(allowed.includes(field), `${field}: Extra inputs are not permitted`);
  must(!thinks || (body.temperature ?? 1) === 1, "temperature is not supported by this model");
  must(Number.isInteger(body.max_tokens) && body.max_tokens <= 64_000, "max_tokens: out of range");
  must(!thinks || body.thinking?.type !== "disabled", "thinking cannot be disabled for this model");
  must(!thinks || !["any", "tool"].includes(body.tool_choice?.type), "tool_choice cannot be forced for this model");
  must(!body.output_config?.effort || !body.model.includes("haiku-4-5"), "effort is not supported by this model");
  if (body.output_config?.format) checkSchema(body.output_config.format.schema);

  const tools = body.tools ?? [];
  must(new Set(tools.map((tool) => tool.name)).size === tools.length, "tools: names must be unique");
  for (const { name, input_schema: schema } of tools) {
    must(/^[\w-]{1,128}$/.test(name), `tools: invalid name ${name}`);
    must(schema?.type === "object" && !schema.anyOf && !schema.oneOf, `tools.${name}: the schema must be an object`);
  }
  checkMessages(body, thinks);
  const blocks = [...tools, ...blocksOf(body.system), ...body.messages.flatMap(({ content }) => blocksOf(content))];
  must(blocks.filter((block) => block.cache_control).length <= 4, "At most 4 blocks may have cache_control");
  const size = promptTokens(body);
  must(size <= contextTokens, `prompt is too long: ${size} tokens > ${contextTokens} maximum`);
}

function answer({ text, calls, stop }, body, number: number) {
  const thinking = { type: "thinking", thinking: "", signature: signature(body, body.messages.length) };
  const content = [
    ...(NEWER_MODELS.test(body.model) ? [thinking] : []),
    ...(text ? [{ type: "text", text }] : []),
    ...calls.map((call, index: number) => ({ type: "tool_use", id: `toolu_${number}_${index}`, ...call })),
  ];
  const cached = body.system?.[0]?.cache_control ? tokensIn(body.system) : 0;
  return {
    id: `msg_${number}`,
    type: "message",
    role: "assistant",
    model: body.model,
    content,
    stop_reason: stop ?? (calls.length > 0 ? "tool_use" : "end_turn"),
    stop_details: stop === "refusal" ? { type: "refusal", category: "general_harms", explanation: null } : null,
    stop_sequence: null,
    usage: {
      input_tokens: promptTokens(body) - cached,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: cached,
      output_tokens: tokensIn(content),
    },
  };
}

/** What a script usually wants to know of a request. `turn` counts the model's earlier turns in this context. */
function read(body) {
  const textOf = (content) =>
    blocksOf(content)
      .map((block) => block.text ?? block.content)
      .join("\n");
  return {
    system: textOf(body.system),
    first: textOf(body.messages[0].content),
    last: textOf(body.messages.at(-1).content),
    tools: (body.tools ?? []).map((tool) => tool.name),
    turn: body.messages.filter((message) => message.role === "assistant").length,
  };
}

/**
 * A strict stand-in for the Messages API; see `serveModel` for `script`. Give `model` to a runtime,
 * or `env` to a child process.
 */
export async function anthropicStandIn(script, { contextTokens = 200_000 } = {}) {
  const error = ({ status, message }) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? "api_error", message },
  });
  const server = await serveModel(
    { path: "/v1/messages", check: (body, headers) => check(body, headers, contextTokens), read, answer, error },
    script,
  );
  const options = { baseURL: server.url, apiKey: API_KEY };
  const env = { ANTHROPIC_BASE_URL: server.url, ANTHROPIC_API_KEY: API_KEY };
  return { ...server, options, env, model: anthropic({ ...options, contextTokens }) };
}
