import { setTimeout as sleep } from "node:timers/promises";
import type { z } from "zod";
import { messageOf, SkillError } from "../../core/errors.js";
import { Secrets } from "../../core/secrets.js";
import { quote, readUpTo, retryAfter } from "../replies.js";
import type { Settings } from "./settings.js";

const MOST_TRIES = 5;
const FIRST_WAIT_MS = 500;
const MOST_REDIRECTS = 5;
const MOST_REPLY_BYTES = 64 * 2 ** 20;

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
  /** Undefined unless the text is JSON. */
  json?: unknown;
}

/** Only "unavailable" is tried again, after at least `waitMs`. */
export interface Fault {
  kind: "unauthorized" | "refused" | "unavailable";
  problem: string;
  waitMs?: number;
}

export interface Service {
  headers: { authorization: string } & Record<string, string>;
  /** Finds the faults that the status doesn't show. */
  faultIn(reply: Reply): Fault | undefined;
}

export interface ApiRequest<Shape> {
  /** Below the source's `url`, or a whole address that the service gave. */
  path: string;
  query?: Record<string, string | undefined>;
  method?: "POST" | "PUT";
  body?: object;
  shape: z.ZodType<Shape>;
  signal: AbortSignal;
}

/** A tracker's JSON API. Every request must be safe to repeat. None goes to another origin than the configured one. */
export class Api {
  readonly secrets: readonly string[];
  readonly base: string;
  readonly #name: string;
  readonly #settings: Settings;
  readonly #service: Service;

  constructor(name: string, settings: Settings, service: Service) {
    this.#name = name;
    this.#settings = settings;
    this.#service = service;
    const { origin, pathname } = new URL(settings.url);
    this.base = origin + pathname.replace(/\/+$/, "");
    this.secrets = [settings.token, service.headers.authorization.replace(/^\w+ /, "")];
  }

  async request<Shape>(request: ApiRequest<Shape>): Promise<{ value: Shape; headers: Headers }> {
    const { path, query = {}, shape, signal } = request;
    const url = new URL(path.startsWith("/") ? this.base + path : path, this.base);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);

    for (let tries = 1, waited = 0; ; tries++) {
      const reply = await this.#send(url, request);
      const fault = "kind" in reply ? reply : (this.#service.faultIn(reply) ?? this.#faultOfStatus(reply));
      if (!fault) return { value: this.#parse(reply as Reply, shape), headers: (reply as Reply).headers };
      if (fault.kind !== "unavailable") throw this.error(fault.kind, fault.problem);
      const wait = Math.max(fault.waitMs ?? 0, FIRST_WAIT_MS * 2 ** (tries - 1));
      waited += wait;
      if (tries === MOST_TRIES || waited > this.#settings.maxWait) {
        const asked = fault.waitMs ? ` It asks for a wait of ${Math.ceil(fault.waitMs / 1000)} s.` : "";
        throw this.error("unavailable", `${fault.problem.replace(/\.$/, "")}.${asked}`);
      }
      await sleep(wait, undefined, { signal });
    }
  }

  error(kind: Fault["kind"], problem: string): SkillError {
    const opening = {
      unauthorized: "did not accept the token. It may have expired, or lack a permission",
      refused: "refused a request",
      unavailable: "did not give a complete answer",
    }[kind];
    const message = this.#hide(`The source ${this.#name} ${opening}: ${problem}`);
    return new SkillError(`source_${kind}`, message, { retryable: kind === "unavailable" });
  }

  /** Secrets are hidden before the text is cut, which could leave half of one. */
  quote(text: string): string {
    return quote(this.#hide(text));
  }

  #hide(text: string): string {
    return this.secrets.reduce((secrets, each) => secrets.add(each), new Secrets()).hideInMessage(text);
  }

  async #send(first: URL, { method, body, signal }: ApiRequest<unknown>): Promise<Reply | Fault> {
    const { timeout } = this.#settings;
    const headers = { accept: "application/json", "user-agent": "skillwright", ...this.#service.headers };
    if (body) Object.assign(headers, { "content-type": "application/json" });
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(new Error(`No answer came within ${timeout} ms`)), timeout);
    const options = { method, headers, body: JSON.stringify(body), signal: AbortSignal.any([signal, patience.signal]) };
    try {
      for (let url = first, redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
        if (url.origin !== new URL(this.base).origin) {
          const advice = "where the token may not go. If the tracker has moved there, change `url`";
          throw this.error("unavailable", `It points to ${url.origin}, ${advice}.`);
        }
        const response = await fetch(url, { ...options, redirect: "manual" });
        const bytes = await readUpTo(response, MOST_REPLY_BYTES);
        if (bytes.length >= MOST_REPLY_BYTES) throw this.error("unavailable", "A reply is over the limit of 64 MB.");
        const { status, headers } = response;
        const location = status >= 300 && status < 400 && headers.get("location");
        if (!location) return withJson({ status, headers, text: bytes.toString() });
        url = new URL(location, url);
      }
      throw this.error("unavailable", `It redirects more than ${MOST_REDIRECTS} times.`);
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof SkillError) throw error;
      return { kind: "unavailable", problem: messageOf(error) };
    } finally {
      clearTimeout(timer);
    }
  }

  #faultOfStatus({ status, headers, text }: Reply): Fault | undefined {
    if (status < 300) return undefined;
    const problem = `HTTP ${status} ${this.quote(text)}`.trim();
    if (status === 401 || status === 403) return { kind: "unauthorized", problem };
    if (status === 408 || status === 429 || status >= 500)
      return { kind: "unavailable", problem, waitMs: retryAfter(headers.get("retry-after")) };
    const hint = status === 404 ? " (it doesn't exist, or the token may not see it)" : "";
    return { kind: "refused", problem: problem + hint };
  }

  #parse<Shape>({ json, text }: Reply, shape: z.ZodType<Shape>): Shape {
    const parsed = shape.safeParse(json);
    if (parsed.success) return parsed.data;
    // Such as a proxy's sign-in page, which comes with a 200.
    throw this.error("unavailable", `This is not what its API sends, so check \`url\`: ${this.quote(text)}`);
  }
}

function withJson(reply: Reply): Reply {
  try {
    return { ...reply, json: JSON.parse(reply.text) };
  } catch {
    return reply;
  }
}
