import type { ResolveFnOutput, ResolveHook } from "node:module";

/**
 * tsx marks all that a skill imports with its namespace, which would load the framework, zod and the
 * host's own modules a second time. Only TypeScript needs the mark.
 */
export const unmarked = (resolved: ResolveFnOutput): ResolveFnOutput => ({
  ...resolved,
  url: resolved.url.replace(/(\.[cm]?js)\?tsx-namespace=skillwright[\w-]*$/, "$1"),
});

/** The hook for `module.register`. */
export const resolve: ResolveHook = async (specifier, context, next) => unmarked(await next(specifier, context));
