import { SkillError } from "../core/errors.js";
import type { Model } from "../core/model.js";
import { onFirstUse, type ProviderOptions, patienceOf } from "./provider.js";

export interface OpenAiCompatibleOptions extends ProviderOptions {
  /** Such as http://localhost:11434/v1. */
  baseURL: string;
  model: string;
  headers?: Record<string, string>;
}

/** Any server that speaks OpenAI's chat completions, such as Ollama, vLLM or llama.cpp. Needs the `openai` package. */
export function openaiCompatible(options: OpenAiCompatibleOptions): Model {
  const { baseURL, model, agentModel = model, contextTokens = 32_000 } = options;
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL)) {
    throw new SkillError("invalid_model", "The model server's URL must look like http://localhost:11434/v1.");
  }
  if (!model) throw new SkillError("invalid_model", "Name the server's model, with `model` or SKILLWRIGHT_MODEL.");
  const patience = patienceOf(options);
  return {
    provider: "openai",
    contextTokens,
    nameFor: (purpose, requested) => requested ?? (purpose === "agent" ? agentModel : model),
    generate: onFirstUse(async () => (await import("./openai-client.js")).connect(options, patience)),
  };
}
