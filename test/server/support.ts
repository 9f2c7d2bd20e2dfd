import { createHandler } from "skillwright/server";
import { testRuntime } from "../support/runtime.js";

export const TOKEN = "test-token-0123456789";
export const SITE = "http://localhost:4680";

/** A handler over a new runtime, called in process: `api` as a program would, `page` as a signed-in browser would. */
export function served(skills, options = {}, runtimeOptions = {}) {
  const runtime = testRuntime(skills, runtimeOptions);
  const handler = createHandler(runtime, { token: TOKEN, ...options });
  const base = options.basePath ?? "";
  const send = (path, init = {}) => handler(new Request(SITE + base + path, init));
  const raw = (path, body, headers = {}) =>
    send(`/api${path}`, {
      method: body === undefined ? "GET" : "POST",
      body: typeof body === "object" ? JSON.stringify(body) : body,
      headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    });
  const api = async (...given) => {
    const response = await raw(...given);
    return { status: response.status, headers: response.headers, body: await response.json() };
  };
  const cookie = async () => (await send(`/?token=${TOKEN}`)).headers.get("set-cookie").split(";")[0];
  const page = async (path, form) => {
    const response = await send(path, {
      headers: { cookie: await cookie(), ...(form && { origin: SITE }) },
      ...(form && { method: "POST", body: new URLSearchParams(form) }),
    });
    const { status, headers } = response;
    return { status, headers, location: headers.get("location"), text: await response.text() };
  };
  return { runtime, send, raw, api, page, cookie };
}
