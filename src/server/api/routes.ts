import { type Context, Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { SkillError } from "../../core/errors.js";
import { toJson } from "../../core/json.js";
import type { Logger } from "../../core/logger.js";
import { type Gateway, pageOfRuns, RunRequest } from "../callers.js";
import { attachedFile } from "../files.js";
import { openApiDocument } from "./openapi.js";
import { progressStreams } from "./progress.js";
import * as requests from "./requests.js";
import { bodyOf, queryOf } from "./requests.js";

export const json = (c: Context, value: unknown, status: ContentfulStatusCode = 200): Response =>
  c.body(toJson(value), status, { "Content-Type": "application/json" });

/** The API, which is mounted at `path`. A run that fails is still a 200: the request did its job. */
export function apiRoutes(gateway: Gateway, path: string, logger: Logger): Hono {
  const { runtime, contextFor } = gateway;
  const streamProgress = progressStreams(gateway, logger);
  const waits = (c: Context): boolean => queryOf(c, requests.WaitQuery).wait;
  const accepted = (c: Context, run: { runId: string }): Response => {
    c.header("Location", `${path}/runs/${run.runId}`);
    return json(c, run, 202);
  };

  return new Hono()
    .get("/openapi.json", async (c) => json(c, await openApiDocument(gateway, path)))
    .get("/skills", async (c) => {
      const entries = await runtime.listSkills(queryOf(c, requests.SkillsQuery).profile);
      return json(c, { skills: entries.map(({ dir: _, ...entry }) => entry) });
    })
    .get("/skills/:name", async (c) =>
      json(c, await runtime.describeSkill(c.req.param("name"), queryOf(c, requests.SkillQuery).version)),
    )
    .post("/skills/:name/runs", async (c) => {
      const name = c.req.param("name");
      const ctx = contextFor("http", await bodyOf(c, RunRequest), c.req.header("idempotency-key"));
      return waits(c) ? json(c, await runtime.runSkill(name, ctx)) : accepted(c, await runtime.startSkill(name, ctx));
    })
    .post("/route", async (c) => {
      const { request, profile } = await bodyOf(c, requests.RouteRequest);
      return json(c, await runtime.routeSkill(request, { profile, signal: c.req.raw.signal }));
    })
    .get("/runs", async (c) => {
      const page = await pageOfRuns(runtime, queryOf(c, requests.RunsQuery));
      const runs = page.runs.map(({ id, createdAt, finishedAt, ...run }) => ({
        runId: id,
        ...run,
        createdAt: new Date(createdAt),
        finishedAt: finishedAt === undefined ? undefined : new Date(finishedAt),
      }));
      return json(c, { runs, next: page.next });
    })
    .get("/runs/:id", async (c) => json(c, await runtime.getRun(c.req.param("id"), queryOf(c, requests.ReportQuery))))
    .get("/runs/:id/events", (c) => streamProgress(c, c.req.param("id")))
    .get("/runs/:id/files/:name", (c) => attachedFile(c, gateway, c.req.param("id"), c.req.param("name")))
    .post("/runs/:id/answer", async (c) => {
      const runId = c.req.param("id");
      const { value, question, by = "http" } = await bodyOf(c, requests.AnswerRequest);
      if (waits(c)) return json(c, await runtime.answer(runId, value, { question, by }));
      await runtime.submitAnswer(runId, value, { question, by });
      return accepted(c, { runId });
    })
    .post("/runs/:id/retry", async (c) => {
      const runId = c.req.param("id");
      if (waits(c)) return json(c, await runtime.retry(runId));
      await runtime.submitRetry(runId);
      return accepted(c, { runId });
    })
    .post("/runs/:id/cancel", async (c) => json(c, await runtime.cancel(c.req.param("id"))))
    .all("*", (c) => {
      throw new SkillError("unknown_path", `There is no ${c.req.method} ${c.req.path}. See ${path}/openapi.json.`);
    });
}
