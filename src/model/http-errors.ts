import { messageOf } from "../core/errors.js";
import type { ModelFailure } from "../core/model.js";
import { Secrets } from "../core/secrets.js";

const LONGEST_CAUSE = 600;
const TOO_LONG = /prompt is too long|input is too long|context[ _](length|size|window|limit)|maximum context/i;

/**
 * Prepares a failed response for an SDK. Both SDKs sleep for as long as `retry-after` says, and both
 * copy the body into errors, logs and spans, where a gateway's echo of the key must not go.
 */
export async function tamed(response: Response, sent: RequestInit["headers"], maxWaitMs: number): Promise<Response> {
  if (response.status < 400) return response;
  const headers = new Headers(response.headers);
  if (askedWaitMs(headers) > maxWaitMs) headers.set("x-should-retry", "false");
  const secrets = new Secrets().addServices(Object.fromEntries(new Headers(sent)));
  return new Response(secrets.hideInMessage(await response.text()), { status: response.status, headers });
}

function askedWaitMs(headers: Headers): number {
  const after = headers.get("retry-after") ?? "";
  return (
    Number.parseFloat(headers.get("retry-after-ms") ?? "") ||
    Number.parseFloat(after) * 1000 ||
    Date.parse(after) - Date.now() ||
    0
  );
}

/** What either SDK threw, as a value. It goes by shape, since a caller's client may be of another copy of the SDK. */
export function failureOf(error: unknown, apiKey: string | null | undefined): ModelFailure {
  const { status, headers } = error as { status?: number; headers?: unknown };
  const cause = new Secrets()
    .add(apiKey ?? "")
    .hideInMessage(messageOf(error))
    .slice(0, LONGEST_CAUSE)
    .replace(/[.\s]+$/, "");
  if (status === undefined || status >= 500 || [408, 409, 429].includes(status)) {
    const seconds = headers instanceof Headers ? Math.round(askedWaitMs(headers) / 1000) : 0;
    const wait = seconds > 0 ? ` It asks for a wait of ${seconds} s.` : "";
    return { ok: false, code: "unavailable", message: `The model is unavailable: ${cause}.${wait}` };
  }
  if (status === 413 || TOO_LONG.test(cause)) {
    return { ok: false, code: "context_full", message: `The prompt doesn't fit the model's context: ${cause}.` };
  }
  return { ok: false, code: "rejected", message: `The model's service rejected the request: ${cause}.` };
}
