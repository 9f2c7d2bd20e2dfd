import { Hono } from "hono";
import { SkillError } from "../core/errors.js";
import { type Logger, silentLogger } from "../core/logger.js";
import { apiRoutes, json } from "./api/routes.js";
import { type AnyRuntime, createGateway } from "./callers.js";
import { consoleRoutes, failurePage } from "./console/routes.js";
import { toFailure } from "./failures.js";
import { cookieSessions, limitBody, ownSiteOnly, requireBearer } from "./guards.js";

const DEFAULT_MAX_BODY_BYTES = 4 * 2 ** 20;

const HEADERS = Object.entries({
  "Content-Security-Policy":
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
    "frame-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'",
  "X-Content-Type-Options": "nosniff",
  // With no-referrer, a browser would send the console's own forms with `Origin: null`.
  "Referrer-Policy": "same-origin",
  "Cache-Control": "no-store",
});

export interface HandlerOptions {
  /** Whoever has it can run every skill and read every run. */
  token: string;
  /** The folders that callers' runs may read and write. Default: none. */
  folders?: readonly string[];
  /** The names that it answers to, beside the loopback ones. */
  hosts?: readonly string[];
  /** Where it is mounted, such as "/skillwright". Requests keep this prefix. */
  basePath?: string;
  /** Default 4 MiB. */
  maxBodyBytes?: number;
  /** `false` serves the API alone. */
  console?: boolean;
  /** Gets the errors that callers aren't shown. */
  logger?: Logger;
}

/** The HTTP API and the console, as a fetch handler. Runs that aren't waited for need a worker. */
export function createHandler(runtime: AnyRuntime, options: HandlerOptions): (request: Request) => Promise<Response> {
  const { token, hosts = [], maxBodyBytes = DEFAULT_MAX_BODY_BYTES, logger = silentLogger } = options;
  if (typeof token !== "string" || !/^[!-~]+$/.test(token))
    throw new SkillError("invalid_option", "The server needs a token, made of ASCII letters, digits or punctuation.");
  const base = `/${options.basePath ?? ""}/`.replace(/\/+/g, "/");
  const api = `${base}api`;
  const gateway = createGateway(runtime, options.folders);

  const app = new Hono({ strict: false });
  app.use((c, next) => {
    for (const [name, value] of HEADERS) c.header(name, value);
    return next();
  });
  app.use(ownSiteOnly(hosts));
  app.use(`${api}/*`, requireBearer(token));
  app.use(limitBody(maxBodyBytes));
  app.route(api, apiRoutes(gateway, api, logger));
  const hasConsole = options.console ?? true;
  const root = base.slice(0, -1) || "/";
  if (hasConsole) app.route(root, consoleRoutes(gateway, base, cookieSessions(token, root)));
  app.onError((error, c) => {
    const { status, code, message } = toFailure(error, logger);
    const forProgram = !hasConsole || `${c.req.path}/`.startsWith(`${api}/`);
    return forProgram ? json(c, { error: { code, message } }, status) : failurePage(c, base, status, message);
  });
  return async (request) => app.fetch(request);
}
