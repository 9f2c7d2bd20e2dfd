import { SkillError } from "../core/errors.js";
import type { Model, ModelFailure, ModelRequest } from "../core/model.js";

export type ScriptedReply =
  | { answer: unknown; reason?: string }
  | { text: string }
  | { toolCalls: { name: string; input: unknown }[] }
  | { fail: ModelFailure["code"] };

export interface ScriptedModel extends Model {
  readonly requests: ModelRequest[];
}

/** A model that gives the listed replies in order, or whatever a function makes of each request. */
export function scriptedModel(
  script: readonly ScriptedReply[] | ((request: ModelRequest) => ScriptedReply | Promise<ScriptedReply>),
): ScriptedModel {
  const requests: ModelRequest[] = [];
  return {
    requests,
    nameFor: (_purpose, requested) => requested ?? "scripted",
    async generate(request) {
      const turn = requests.push(request);
      const reply = typeof script === "function" ? await script(request) : script[turn - 1];
      if (!reply) throw new SkillError("script_ended", `The scripted model has no reply for request ${turn}.`);
      if ("fail" in reply) return { ok: false, code: reply.fail, message: `The scripted model failed: ${reply.fail}.` };
      const toolCalls =
        "toolCalls" in reply ? reply.toolCalls.map((call, index) => ({ id: `call_${turn}_${index}`, ...call })) : [];
      const text =
        "answer" in reply ? JSON.stringify({ reason: "Scripted.", ...reply }) : "text" in reply ? reply.text : "";
      const tokens = (value: unknown): number => Math.ceil(JSON.stringify(value).length / 4);
      const usage = { inputTokens: tokens([request.system, request.messages]), outputTokens: tokens(reply) };
      return { ok: true, text, toolCalls, temperature: request.temperature ?? null, usage };
    },
  };
}
