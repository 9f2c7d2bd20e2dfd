import type { Model } from "../core/model.js";
import { onFirstUse, type ProviderOptions, patienceOf } from "./provider.js";

export interface AnthropicOptions extends ProviderOptions {
  /** A client of your own, such as `AnthropicBedrock` or `AnthropicVertex`. It replaces `baseURL` and `apiKey`. */
  client?: { messages: { create(body: never, options: never): unknown } };
}

/** Claude, through Anthropic's SDK. What isn't given comes from the SDK's own environment variables. */
export function anthropic(options: AnthropicOptions = {}): Model {
  const patience = patienceOf(options);
  const names = {
    decision: options.model ?? "claude-haiku-4-5",
    agent: options.agentModel ?? options.model ?? "claude-sonnet-5-6",
  };
  return {
    provider: "anthropic",
    contextTokens: options.contextTokens,
    nameFor: (purpose, requested) => requested ?? names[purpose],
    generate: onFirstUse(async () => (await import("./anthropic-client.js")).connect(options, patience)),
  };
}
