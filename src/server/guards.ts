import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { getCookie, setCookie } from "hono/cookie";
import { SkillError } from "../core/errors.js";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];
const SESSION_SECONDS = 30 * 86_400;

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

function matcherFor(secret: string): (given: string | undefined) => boolean {
  const expected = digest(secret);
  return (given) => given !== undefined && timingSafeEqual(digest(given), expected);
}

const hostOf = (c: Context): string => (c.req.header("host") ?? new URL(c.req.url).host).toLowerCase();

/** Refuses a name that isn't the server's, as in DNS rebinding, and any request made by another site's page. */
export function ownSiteOnly(hosts: readonly string[]): MiddlewareHandler {
  const named = hosts.map((host) => host.toLowerCase());
  const names = new Set([...LOOPBACK_NAMES, ...named]);
  return (c, next) => {
    const host = hostOf(c);
    if (!names.has(host) && !names.has(host.replace(/:\d+$/, "")))
      throw new SkillError("foreign_host", `This server doesn't answer to "${host}". Its operator can add the name.`);
    const origin = c.req.header("origin");
    // A proxy may have replaced the Host that the browser sent.
    if (origin !== undefined && ![host, ...named].includes(origin.toLowerCase().replace(/^https?:\/\//, "")))
      throw new SkillError("foreign_origin", `Requests from pages at ${origin} are refused.`);
    return next();
  };
}

export function limitBody(maxSize: number): MiddlewareHandler {
  const limit = bodyLimit({
    maxSize,
    onError() {
      throw new SkillError("body_too_large", `A request's body may be up to ${maxSize} bytes.`);
    },
  });
  // Asking a request for its body stream is slow, and these have none.
  return (c, next) => (c.req.method === "GET" || c.req.method === "HEAD" ? next() : limit(c, next));
}

export function requireBearer(token: string): MiddlewareHandler {
  const isToken = matcherFor(token);
  return (c, next) => {
    if (isToken(/^Bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1])) return next();
    c.header("WWW-Authenticate", "Bearer");
    throw new SkillError("unauthorized", "Send the server's token, as `Authorization: Bearer TOKEN`.");
  };
}

export interface Sessions {
  /** Sets the session's cookie if `given` is the token. */
  signIn(c: Context, given: string | undefined): boolean;
  isSignedIn(c: Context): boolean;
}

export function cookieSessions(token: string, path: string): Sessions {
  // Browsers send a host's cookies to all of its ports, so the cookie is not the token, and each server's has its own name.
  const derive = (purpose: string): string => createHmac("sha256", token).update(purpose).digest("hex");
  const name = `skillwright_${derive("name").slice(0, 8)}`;
  const session = derive("session");
  const [isToken, isSession] = [matcherFor(token), matcherFor(session)];
  return {
    signIn(c, given) {
      if (!isToken(given)) return false;
      const secure = c.req.url.startsWith("https:") || c.req.header("x-forwarded-proto") === "https";
      setCookie(c, name, session, { path, secure, httpOnly: true, sameSite: "Lax", maxAge: SESSION_SECONDS });
      return true;
    },
    isSignedIn(c) {
      if (!isSession(getCookie(c, name))) return false;
      // A browser names the origin of every form that it posts, and `ownSiteOnly` has checked it.
      if (c.req.method === "GET" || c.req.method === "HEAD" || c.req.header("origin")) return true;
      throw new SkillError("foreign_origin", "A form must come with an Origin header. Programs use /api.");
    },
  };
}
