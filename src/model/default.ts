import { SkillError } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { anthropic } from "./anthropic.js";
import { openaiCompatible } from "./openai.js";

/** The model that the environment names: the server at SKILLWRIGHT_OPENAI_URL if that is set, else Claude. */
export function defaultModel(): Model {
  const read = (name: string): string | undefined => process.env[`SKILLWRIGHT_${name}`]?.trim() || undefined;
  const context = read("CONTEXT_TOKENS");
  if (context && !/^[1-9]\d{3,}$/.test(context)) {
    throw new SkillError("invalid_model", `SKILLWRIGHT_CONTEXT_TOKENS is "${context}". Write it like 32000.`);
  }
  const options = {
    model: read("MODEL"),
    agentModel: read("AGENT_MODEL"),
    contextTokens: context ? Number(context) : undefined,
  };
  const baseURL = read("OPENAI_URL");
  if (!baseURL) return anthropic(options);
  return openaiCompatible({ ...options, model: options.model ?? "", baseURL, apiKey: read("OPENAI_API_KEY") });
}
