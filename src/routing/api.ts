import type { Runner } from "../engine/runner.js";

/** Added to `createRuntime`'s options. */
export type RoutingOptions = object;

/** Added to the runtime. */
export interface RoutingApi {
  routeSkill(request: string): Promise<unknown>;
}

export function routingApi(_open: () => Promise<Runner>, _options: RoutingOptions): RoutingApi {
  return { routeSkill: () => Promise.reject(new Error("Routing is not built yet.")) };
}
