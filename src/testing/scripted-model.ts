import { SkillError } from "../core/errors.js";
import type { Model, ModelFailure, ModelRequest, ToolCall } from "../core/model.js";

export type ScriptedReply =
  /** A decision's answer, or an agent's final one. */
  | { answer: unknown; reason?: string }
  | { text: string }
  /** An agent's call of one tool. */
  | { tool: string; input?: unknown }
  | { toolCalls: { name: string; input: unknown }[] }
  | { fail: ModelFailure["code"] };

export interface ScriptedModel extends Model {
  readonly requests: ModelRequest[];
}

/** A model that gives the listed replies in order, or whatever a function makes of each request. */
export function scriptedModel(
  script: readonly ScriptedReply[] | ((request: ModelRequest) => ScriptedReply | Promise<ScriptedReply>),
  { contextTokens }: { contextTokens?: number } = {},
): ScriptedModel {
  const requests: ModelRequest[] = [];
  return {
    requests,
    contextTokens,
    nameFor: (_purpose, requested) => requested ?? "scripted",
    async generate(request) {
      const turn = requests.push(request);
      const reply = typeof script === "function" ? await script(request) : script[turn - 1];
      if (!reply) throw new SkillError("script_ended", `The scripted model has no reply for request ${turn}.`);
      if ("fail" in reply) return { ok: false, code: reply.fail, message: `The scripted model failed: ${reply.fail}.` };
      const { text = "", calls = [] } = contentOf(reply, request);
      const toolCalls = calls.map((call, index) => ({ id: `call_${turn}_${index}`, ...call }));
      const tokens = (value: unknown): number => Math.ceil(JSON.stringify(value).length / 4);
      const usage = { inputTokens: tokens([request.system, request.messages]), outputTokens: tokens(reply) };
      return { ok: true, text, toolCalls, temperature: request.temperature ?? null, usage };
    },
  };
}

function contentOf(
  reply: Exclude<ScriptedReply, { fail: unknown }>,
  request: ModelRequest,
): { text?: string; calls?: Omit<ToolCall, "id">[] } {
  if ("toolCalls" in reply) return { calls: reply.toolCalls };
  if ("tool" in reply) return { calls: [{ name: reply.tool, input: reply.input ?? {} }] };
  if ("text" in reply) return reply;
  if (request.tools) return { calls: [{ name: "finish", input: { answer: reply.answer } }] };
  return { text: JSON.stringify({ reason: "Scripted.", ...reply }) };
}
