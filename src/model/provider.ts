import type { Model } from "../core/model.js";
import { type Duration, toMilliseconds } from "../core/time.js";

export interface ProviderOptions {
  /** For decisions and agents, unless a step names another. */
  model?: string;
  /** For agents, in place of `model`. */
  agentModel?: string;
  baseURL?: string;
  apiKey?: string;
  /** The size of the context window, which tells an agent when to compact. */
  contextTokens?: number;
  /** The most that one reply may hold, thinking included. */
  maxOutputTokens?: number;
  /** How often a request is sent again after a lost connection, a rate limit or an outage. Default 2. */
  retries?: number;
  /** The limit for each request. Default 5 minutes. */
  timeout?: Duration;
  /** A service that asks for a longer wait than this counts as unavailable. Default 30 s. */
  maxWait?: Duration;
}

export interface Patience {
  maxRetries?: number;
  timeout: number;
  maxWaitMs: number;
}

export function patienceOf({ retries, timeout = "5m", maxWait = "30s" }: ProviderOptions): Patience {
  return { maxRetries: retries, timeout: Math.ceil(toMilliseconds(timeout)), maxWaitMs: toMilliseconds(maxWait) };
}

/** Puts off loading a provider's code until its first request. A load that fails is tried again. */
export function onFirstUse(load: () => Promise<Model["generate"]>): Model["generate"] {
  let loading: Promise<Model["generate"]> | undefined;
  return async (request) => {
    loading ??= load().catch((error) => {
      loading = undefined;
      throw error;
    });
    return (await loading)(request);
  };
}
