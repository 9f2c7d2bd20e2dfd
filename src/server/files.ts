import type { Context } from "hono";
import { getMimeType } from "hono/utils/mime";
import { SkillError } from "../core/errors.js";
import type { Gateway } from "./callers.js";

// Even when opened in a tab of its own, a run's file has no origin, runs no script and loads nothing.
const SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'";

export const isHtmlFile = (name: string): boolean => /\.html?$/i.test(name);

export function mediaTypeOf(name: string): string {
  if (/\.(md|log|diff|patch|ya?ml)$/i.test(name)) return "text/plain; charset=utf-8";
  return getMimeType(name.toLowerCase()) ?? "application/octet-stream";
}

export function sandboxed(c: Context, name: string, content: string | Uint8Array): Response {
  const disposition = c.req.query("download") === undefined ? "inline" : "attachment";
  const encoded = Buffer.from(name).toString("hex").replace(/../g, "%$&");
  c.header("Content-Security-Policy", SANDBOX);
  c.header("Content-Type", mediaTypeOf(name));
  c.header("Content-Disposition", `${disposition}; filename*=UTF-8''${encoded}`);
  return c.body(content as string | Uint8Array<ArrayBuffer>);
}

export async function attachedFile(c: Context, { runtime }: Gateway, runId: string, name: string): Promise<Response> {
  return sandboxed(c, name, await requireFile(runtime, runId, name));
}

export async function requireFile(runtime: Gateway["runtime"], runId: string, name: string): Promise<Uint8Array> {
  const content = await runtime.readFile(runId, name);
  if (content) return content;
  throw new SkillError("unknown_file", `Run ${runId} has no file named "${name}".`);
}
