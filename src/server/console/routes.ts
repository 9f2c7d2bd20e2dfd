import { readFile } from "node:fs/promises";
import { type Context, Hono } from "hono";
import { html } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import { SkillError } from "../../core/errors.js";
import { parseOrThrow } from "../../core/schema.js";
import { RunsQuery } from "../api/requests.js";
import type { Gateway } from "../callers.js";
import { attachedFile, mediaTypeOf, sandboxed } from "../files.js";
import type { Sessions } from "../guards.js";
import { actionRoutes, formOf } from "./actions.js";
import { type Page, render } from "./layout.js";
import { healthPage } from "./pages/health.js";
import { inboxPage } from "./pages/inbox.js";
import { routePage } from "./pages/route.js";
import { isHtmlDocument, runPage, stateOf } from "./pages/run.js";
import { runsPage } from "./pages/runs.js";
import { schedulePage, schedulesPage } from "./pages/schedules.js";
import { skillPage } from "./pages/skill.js";
import { skillsPage } from "./pages/skills.js";
import { empty, notice } from "./parts.js";

const ASSETS = ["console.css", "console.js", "icon.svg"];
const SlotsQuery = z.object({ before: z.coerce.date().optional() });

/** A filter that was left empty is no filter. */
function filtersOf<T>(c: Context, schema: z.ZodType<T>): T {
  const given = Object.entries(c.req.query()).filter(([, value]) => value !== "");
  return parseOrThrow(schema, Object.fromEntries(given), "invalid_request", "The address is invalid");
}

export function consoleRoutes(gateway: Gateway, base: string, sessions: Sessions): Hono {
  const app = new Hono({ strict: false });
  const show = async (c: Context, page: Promise<Page>): Promise<Response> => render(c, base, await page);

  for (const name of ASSETS) {
    let content: Promise<string> | undefined;
    app.get(`/assets/${name}`, async (c) => {
      content ??= readFile(new URL(`assets/${name}`, import.meta.url), "utf8");
      c.header("Cache-Control", "max-age=600");
      return c.body(await content, 200, { "Content-Type": mediaTypeOf(name) });
    });
  }
  app.post("/sign-in", async (c) =>
    sessions.signIn(c, (await formOf(c)).get("token")?.trim())
      ? c.redirect(base, 303)
      : render(c, base, signInPage(true), 401),
  );
  app.use(async (c, next) => {
    const token = c.req.query("token");
    // The redirect takes the token out of the address bar.
    if (sessions.signIn(c, token)) return c.redirect(base, 303);
    return token === undefined && sessions.isSignedIn(c)
      ? next()
      : render(c, base, signInPage(token !== undefined), 401);
  });

  return app
    .get("/", (c) => show(c, inboxPage(gateway, c.req.query("before"))))
    .get("/runs", (c) => show(c, runsPage(gateway, filtersOf(c, RunsQuery.strip()))))
    .get("/runs/:id", (c) => show(c, runPage(gateway, c.req.param("id"))))
    .get("/runs/:id/state", async (c) => c.text(stateOf(await gateway.runtime.getRun(c.req.param("id")))))
    .get("/runs/:id/files/:name", (c) => attachedFile(c, gateway, c.req.param("id"), c.req.param("name")))
    .get("/runs/:id/artifacts/:name", async (c) => {
      const { id, name } = c.req.param();
      const artifact = (await gateway.runtime.getRun(id)).artifacts[name];
      if (isHtmlDocument(artifact)) return sandboxed(c, `${name}.html`, artifact);
      throw new SkillError("unknown_file", `Run ${id} has no HTML artifact named "${name}".`);
    })
    .get("/skills", (c) => show(c, skillsPage(gateway, c.req.query("q"))))
    .get("/skills/:name", (c) => show(c, skillPage(gateway, c.req.param("name"))))
    .get("/skills/:name/health", (c) => show(c, healthPage(gateway, c.req.param("name"))))
    .get("/schedules", (c) => show(c, schedulesPage(gateway)))
    .get("/schedules/:name", (c) =>
      show(c, schedulePage(gateway, c.req.param("name"), filtersOf(c, SlotsQuery).before)),
    )
    .get("/route", (c) => show(c, routePage(gateway)))
    .post("/route", async (c) => show(c, routePage(gateway, (await formOf(c)).get("request") ?? "")))
    .route("/", actionRoutes(gateway, base))
    .all("*", () => {
      throw new SkillError("unknown_path", "There is no page at this address.");
    });
}

const signInPage = (wrong: boolean): Page => ({
  title: "Sign in",
  body: html`<form class="card fields narrow" method="post" action="sign-in"><h1>Sign in</h1>
    ${wrong && notice("bad", "That is not this server's token.")}
    <div class="field"><label for="token">Token</label>
      <input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
      <small>Whoever started the server has it. The link that the server printed works too.</small></div>
    <div class="actions"><button class="primary">Sign in</button></div></form>`,
});

export function failurePage(
  c: Context,
  base: string,
  status: ContentfulStatusCode,
  message: string,
): Promise<Response> | Response {
  const title = status === 404 ? "Not found" : "That didn't work";
  return render(c, base, { title, body: empty(title, html`${message} <a href="./">Go to the inbox</a>.`) }, status);
}
