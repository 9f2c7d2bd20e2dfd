import type { RoutingApi } from "./routing/api.js";
import { createRuntime, type RunSkill, type Runtime } from "./runtime.js";

let shared: Runtime | undefined;

/** The runtime behind `runSkill` and `routeSkill`, for the rest of its methods. It opens on first use. */
export function defaultRuntime(): Runtime {
  shared ??= createRuntime();
  return shared;
}

/** Runs one of the project's skills, or a bundled one, until it ends or waits for a person. */
export const runSkill: RunSkill = (name, ctx) => defaultRuntime().runSkill(name, ctx);

/** Picks the skill that fits a request, or none. */
export const routeSkill: RoutingApi["routeSkill"] = (...request) => defaultRuntime().routeSkill(...request);
