import { once } from "node:events";
import { copyFileSync, existsSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createHandler } from "skillwright/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { ROOT, tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";
import { SITE, served, TOKEN } from "./support.js";

const echo = skillOf("echo", { say: ({ input }) => input });

test("a handler cannot be made without a token", () => {
  for (const token of [undefined, "", " "])
    expect(() => createHandler(testRuntime([echo]), { token })).toThrow("token");
});

test.each([
  "/api",
  "/api/skills",
  "/api/openapi.json",
  "/api/runs/x/events",
  "/",
  "/runs",
  "/skills/echo",
  "/runs/x/files/y",
])("%s needs the token", async (path) => {
  const { send, cookie } = served([echo]);
  const name = (await cookie()).split("=")[0];
  for (const headers of [
    {},
    { authorization: "Bearer wrong" },
    { authorization: "Bearer " },
    { cookie: `${name}=wrong` },
  ])
    expect((await send(path, { headers })).status).toBe(401);
  expect((await send(`${path}?token=wrong`)).status).toBe(401);
});

test("signing in gives a cookie that is not the token and doesn't open the API", async () => {
  const { send, cookie } = served([echo]);
  const response = await send("/sign-in", { method: "POST", body: new URLSearchParams({ token: TOKEN }) });
  expect(response.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax/);
  expect(response.headers.get("set-cookie")).not.toContain(TOKEN);
  expect((await send("/api/skills", { headers: { cookie: await cookie() } })).status).toBe(401);
  expect((await send(`/api/skills?token=${TOKEN}`)).status).toBe(401);
});

test("refuses a foreign Host or Origin, even with the token", async () => {
  const { api, send, cookie, runtime } = served([echo], { hosts: ["tools.example"] });
  const code = async (headers) => (await api("/skills", undefined, headers)).body.error?.code;
  for (const host of ["other.example", "localhost.other.example:4680"])
    expect(await code({ host })).toBe("foreign_host");
  for (const origin of ["https://other.example", "null", "http://localhost:3000"])
    expect(await code({ origin })).toBe("foreign_origin");
  for (const own of [{ origin: SITE }, { host: "tools.example:8080" }, { origin: "https://tools.example" }])
    expect(await code(own)).toBeUndefined();

  for (const origin of [{ origin: "https://other.example" }, {}]) {
    const headers = { cookie: await cookie(), ...origin };
    expect((await send("/skills/echo/run", { method: "POST", body: "value=1", headers })).status).toBe(403);
  }
  expect(await runtime.listRuns()).toEqual([]);
});

test("refuses an oversized body, declared or streamed", async () => {
  const { api, page } = served([echo]);
  const body = JSON.stringify({ input: "x".repeat(4 * 2 ** 20) });
  for (const headers of [{}, { "content-length": String(body.length) }])
    expect(await api("/skills/echo/runs", body, headers)).toMatchObject({
      status: 413,
      body: { error: { code: "body_too_large" } },
    });
  expect((await page("/skills/echo/run", { value: body })).status).toBe(413);
  expect((await api("/skills/echo/runs", { input: "x".repeat(2 ** 21) })).status).toBe(200);
});

test.each(["folders", "trigger", "services", "workspace"])("a caller cannot set %s", async (field) => {
  const { status, body } = await served([echo]).api("/skills/echo/runs", { input: 1, [field]: [] });
  expect([status, body.error.message]).toEqual([400, expect.stringContaining(field)]);
});

test("a run's file is served in a sandbox", async () => {
  const name = 'a "b"/周报.html';
  const { api, raw } = served([skillOf("page", { keep: ({ attach }) => attach(name, "<script>1</script>") })]);
  const { runId } = (await api("/skills/page/runs", {})).body;
  const response = await raw(`/runs/${runId}/files/${encodeURIComponent(name)}`);
  expect(await response.text()).toBe("<script>1</script>");
  expect(response.headers.get("content-security-policy")).toMatch(/^sandbox; default-src 'none'/);
});

describe("the weekly report, for a remote caller", () => {
  const setUp = (allow) => {
    const [allowed, outside] = [tempDir(), tempDir()];
    for (const dir of [allowed, outside])
      copyFileSync(join(ROOT, "skills/weekly_report_generator/sample.csv"), join(dir, "tasks.csv"));
    symlinkSync(outside, join(allowed, "link"));
    const { api } = served(undefined, allow ? { folders: [allowed] } : {}, {
      projectDir: tempDir(),
      workspaces: tempDir(),
    });
    const run = async (input) => (await api("/skills/weekly_report_generator/runs", { input })).body;
    return { allowed, outside, run };
  };
  const refusal = { status: "failed", error: { message: expect.stringContaining("outside the folders") } };

  test("reads and writes only in the allowed folders", async () => {
    const { allowed, outside, run } = setUp(true);
    const source = join(allowed, "tasks.csv");
    expect((await run({ source })).status).toBe("success");
    for (const path of [
      join(outside, "tasks.csv"),
      `${allowed}/../${outside.split("/").at(-1)}/tasks.csv`,
      join(allowed, "link/tasks.csv"),
    ])
      expect(await run({ source: path })).toMatchObject(refusal);
    expect(await run({ source, outDir: join(outside, "out") })).toMatchObject(refusal);
    expect(await run({ source, templates: { html: join(outside, "tasks.csv") } })).toMatchObject(refusal);
    expect(existsSync(join(outside, "out"))).toBe(false);
  });

  test("calls no address that the caller gives", async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(String(++requests)));
    onTestFinished(() => void server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${server.address().port}/`;
    const { run } = setUp(true);
    for (const input of [{ source: url }, { source: `live:${url}` }, { source: "sample", channels: [url] }])
      expect((await run(input)).status).not.toBe("success");
    expect(requests).toBe(0);
  });

  test("has no folder by default", async () => {
    const { allowed, run } = setUp(false);
    expect(await run({ source: join(allowed, "tasks.csv") })).toMatchObject(refusal);
  });
});
