import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type Anthropic from "@anthropic-ai/sdk";
import type { Model, ModelFailure } from "../core/model.js";
import type { AnthropicOptions } from "./anthropic.js";
import { toAnswer, toBody } from "./anthropic-messages.js";
import { failureOf, tamed } from "./http-errors.js";
import type { Patience } from "./provider.js";

// Temperature is not part of any later version of the API.
const VERSION_WITH_TEMPERATURE = { "anthropic-version": "2023-06-01" };
const GRAMMAR_TOO_LARGE = /grammar is too large|too complex for compilation/i;

const noCredentials = (detail = ""): ModelFailure => ({
  ok: false,
  code: "no_credentials",
  message: `No model credentials are set${detail}. Set ANTHROPIC_API_KEY, or SKILLWRIGHT_OPENAI_URL for a local model.`,
});

export function connect(options: AnthropicOptions, { maxWaitMs, ...limits }: Patience): Model["generate"] {
  const { baseURL, apiKey, maxOutputTokens = 16_000 } = options;
  let client = options.client as Anthropic | undefined;

  return async (request) => {
    if (!client) {
      if (!apiKey && !mayFindCredentials()) return noCredentials();
      const sdk = await import("@anthropic-ai/sdk");
      // The runtime traces each call itself, and the SDK's span would count its tokens again.
      client ??= new sdk.Anthropic({ baseURL, apiKey: apiKey || undefined, openTelemetry: false });
    }
    for (let constrained = true; ; constrained = false) {
      const body = toBody(request, maxOutputTokens, constrained);
      try {
        const message = await client.messages.create(body, {
          ...limits,
          signal: request.signal,
          headers: body.temperature === undefined ? undefined : VERSION_WITH_TEMPERATURE,
          middleware: [async (sent, next) => tamed(await next(sent), sent.headers, maxWaitMs)],
        });
        return toAnswer(message, body);
      } catch (error) {
        request.signal?.throwIfAborted();
        const failure = failureOf(error, client.apiKey ?? client.authToken);
        if ((error as Error).name === "CredentialsError") return noCredentials(` (${(error as Error).message})`);
        if (!body.output_config || !GRAMMAR_TOO_LARGE.test(failure.message)) return failure;
      }
    }
  };
}

/** False only where the SDK has nowhere to look, which spares a run with no key the time to import it. */
function mayFindCredentials(): boolean {
  const { env, platform } = process;
  const named = Object.keys(env).some((name) => /^ANTHROPIC_(?!BASE_URL$)/.test(name) && env[name]);
  const profiles = join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "anthropic");
  return named || platform === "win32" || existsSync(profiles);
}
