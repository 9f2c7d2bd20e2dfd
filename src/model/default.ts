import type { Model } from "../core/model.js";

/** The model that the environment names. */
export function defaultModel(): Model {
  return {
    nameFor: (_purpose, requested) => requested ?? "claude-haiku-4-5",
    generate: async () => ({ ok: false, code: "no_credentials", message: "No model credentials are set." }),
  };
}
