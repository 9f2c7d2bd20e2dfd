import { z } from "zod";
import { toMilliseconds } from "../core/time.js";

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i.test(host);

export const text = z.string().trim().min(1);
export const headerText = text.regex(/^[ -~]+$/, "Must be one line of ASCII text.");

export const duration = (usual: string) =>
  z
    .string()
    .regex(/^[1-9]\d{0,3}\s*(ms|s|m)$/, "Write it like 30s.")
    .default(usual)
    .transform(toMilliseconds);

export const url = z
  .url({ protocol: /^https?$/, abort: true, error: ({ input }) => (input ? "Must be an http(s) URL." : undefined) })
  .refine((given) => !new URL(given).username && !new URL(given).password, "Must not hold a user name or password.");

export const secureUrl = (reason: string) =>
  url.refine(
    (given) => /^https:/i.test(given) || isLoopback(new URL(given).hostname),
    `Must start with https://, because ${reason}.`,
  );

export const withAnyCaseType = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((given) => {
    const { type } = (given ?? {}) as { type?: unknown };
    return typeof type === "string" ? { ...(given as object), type: type.toLowerCase() } : given;
  }, schema);
