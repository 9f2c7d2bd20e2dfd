import { messageOf } from "../../core/errors.js";
import { quote, readUpTo, retryAfter } from "../replies.js";
import type { Outcome } from "./channel.js";

const MOST_REPLY_BYTES = 16_384;
const NEVER_CONNECTED = /ECONNREFUSED|UNREACH|ENOTFOUND|EAI_AGAIN|CONNECT_TIMEOUT|CERT|SSL|TLS|UNABLE_TO_/;

export interface Post {
  url: string;
  body: string;
  headers?: Record<string, string>;
  timeout: number;
  signal: AbortSignal;
  /** Reads a 2xx reply's body. Without it, any 2xx is a success. */
  judge?(reply: string): Outcome;
}

/** Posts JSON, and tells a message that surely didn't arrive from one that may have. */
export async function post({ url, body, headers, timeout, signal, judge }: Post): Promise<Outcome> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(new Error(`No answer came within ${timeout} ms`)), timeout);
  try {
    const response = await fetch(url, {
      method: "POST",
      // A kept connection that the server has dropped would look like a send that was cut short.
      headers: { "content-type": "application/json; charset=utf-8", connection: "close", ...headers },
      body,
      redirect: "manual",
      signal: AbortSignal.any([signal, patience.signal]),
    });
    const { ok, status } = response;
    if (ok && judge) return judge(await readStart(response));
    const reply = await readStart(response).catch(() => "");
    if (ok) return { status: "sent" };
    const problem = `HTTP ${status} ${quote(reply)}`.trim();
    // A gateway can't know what the service behind it did.
    if (status === 502 || status === 504) return { status: "unknown", problem };
    const retryInMs = status === 429 || status === 503 ? retryAfter(response.headers.get("retry-after")) : undefined;
    return { status: "failed", problem, retryInMs };
  } catch (error) {
    const { code = "", syscall, message, errors } = ((error as Error).cause ?? {}) as SystemError;
    const unsent = NEVER_CONNECTED.test(code) || syscall === "connect" || message === "bad port" || errors;
    const problem = messageOf(errors?.[0] ?? error);
    return unsent ? { status: "failed", problem, retryInMs: 0 } : { status: "unknown", problem };
  } finally {
    clearTimeout(timer);
  }
}

/** With `errors` when each of a host's addresses failed. */
type SystemError = Partial<NodeJS.ErrnoException & AggregateError>;

const readStart = async (response: Response): Promise<string> => String(await readUpTo(response, MOST_REPLY_BYTES));
