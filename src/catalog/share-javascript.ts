import type { ResolveHook } from "node:module";

/**
 * A module hook. tsx marks all that a skill imports with its namespace, which would load the framework,
 * zod and the host's own modules a second time. Only TypeScript needs the mark.
 */
export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context);
  const url = resolved.url.replace(/(\.[cm]?js)\?tsx-namespace=skillwright[\w-]*$/, "$1");
  return { ...resolved, url };
};
