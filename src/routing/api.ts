import type { Diagnostic } from "../core/diagnostic.js";
import type { Runner } from "../engine/runner.js";
import type { Router } from "./router.js";
import type {
  Embedder,
  PendingRequest,
  RequestContext,
  RequestResult,
  Route,
  RouteOptions,
  TriggerOptions,
  TriggerReport,
} from "./types.js";

/** Added to `createRuntime`'s options. */
export interface RoutingOptions {
  /** Its ranking is fused with the ranking by words, so that a request is also found by its meaning. */
  embedder?: Embedder;
}

/** Added to the runtime. */
export interface RoutingApi {
  /** Picks the skill that fits a request, or none. It runs nothing. */
  routeSkill(request: string, options?: RouteOptions): Promise<Route>;
  /** Routes a request, fills the skill's input from it and runs the skill, or else asks for what it lacks. */
  runRequest(request: string, ctx?: RequestContext): Promise<RequestResult>;
  /** Goes on with a request, given the answer to its question. */
  answerRequest(pending: PendingRequest, answer: unknown, ctx?: RequestContext): Promise<RequestResult>;
  /** Has the model write requests that should trigger a skill. Nothing is kept. */
  draftExamples(name: string, count?: number): Promise<string[]>;
  /** Adds examples to a skill in index/policy.yaml, and gives those that were new. */
  keepExamples(name: string, examples: readonly string[], options?: { modelWritten?: boolean }): Promise<string[]>;
  /** Runs the skills' trigger tests through the router. */
  evalTriggers(options?: TriggerOptions): Promise<TriggerReport>;
  /** Skills that are broken or hidden by another, and whether the index is stale. */
  skillProblems(): Promise<readonly Diagnostic[]>;
}

export function routingApi(open: () => Promise<Runner>, { embedder }: RoutingOptions): RoutingApi {
  let router: Router | undefined;
  const openRouter = async (): Promise<Router> => {
    const [{ env }, { Router }] = await Promise.all([open(), import("./router.js")]);
    router ??= new Router(env, embedder);
    return router;
  };
  return {
    routeSkill: async (request, options) => (await openRouter()).route(request, options),
    runRequest: async (request, ctx = {}) =>
      (await import("./request.js")).runRequest(await open(), await openRouter(), request, ctx),
    answerRequest: async (pending, answer, ctx = {}) =>
      (await import("./request.js")).answerRequest(await open(), pending, answer, ctx),
    draftExamples: async (name, count) =>
      (await import("./examples.js")).draftExamples((await open()).env, name, count),
    keepExamples: async (name, examples, options) =>
      (await import("./examples.js")).keepExamples((await open()).env, name, examples, options?.modelWritten),
    evalTriggers: async (options = {}) =>
      (await import("./triggers.js")).evalTriggers((await open()).env, embedder, options),
    skillProblems: async () => (await open()).env.catalog.problems(),
  };
}
