import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { ask, call, createRuntime } from "skillwright";
import { createHandler } from "skillwright/server";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { eventually } from "../support/processes.js";
import { tempDir, tempProject } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";
import { SITE, served, TOKEN } from "./support.js";

const double = skillOf("double", { twice: ({ input }) => input.n * 2 }, { input: z.object({ n: z.number() }) });
const asking = skillOf("asking", { first: () => 1, ok: () => ask({ question: "Go?", answer: z.boolean() }) });

test("lists, describes and routes skills", async () => {
  const { api } = served([double, asking]);
  expect((await api("/skills")).body.skills.map(({ name }) => name)).toEqual(["double", "asking"]);
  expect((await api("/skills/double")).body).toMatchObject({ input: { required: ["n"] }, steps: [{ name: "twice" }] });
  expect((await api("/route", { request: "double" })).body.candidates[0].name).toBe("double");
});

test("runs a skill, once for each Idempotency-Key", async () => {
  const { api } = served([double]);
  const run = (n) => api("/skills/double/runs", { input: { n } }, { "idempotency-key": "k" });
  const { body } = await run(2);
  expect(body).toMatchObject({ status: "success", artifacts: { twice: 4 } });
  expect((await run(2)).body.runId).toBe(body.runId);
  expect(await run(3)).toMatchObject({ status: 409, body: { error: { code: "key_conflict" } } });
  expect((await api(`/runs/${body.runId}?outputs=true`)).body).toMatchObject({
    trigger: { kind: "http" },
    steps: [{ output: 4 }],
  });
});

test.each([
  ["/skills/nope/runs", {}, 404, "unknown_skill"],
  ["/skills/double/runs", { input: { n: "2" } }, 400, "invalid_input"],
  ["/skills/double/runs", "{", 400, "invalid_input"],
  ["/skills/double/runs", "[]", 400, "invalid_request"],
  ["/skills/double/runs?wait=perhaps", { input: { n: 1 } }, 400, "invalid_request"],
  ["/runs?limit=0", undefined, 400, "invalid_request"],
  ["/runs/nope", undefined, 404, "unknown_run"],
  ["/runs/nope/events", undefined, 404, "unknown_run"],
  ["/nope", undefined, 404, "unknown_path"],
])("refuses %s with %j", async (path, body, status, code) => {
  expect(await served([double]).api(path, body)).toMatchObject({ status, body: { error: { code } } });
});

test("refuses input nested too deeply to store", async () => {
  const deep = `{"input":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
  expect((await served([asking]).api("/skills/asking/runs", deep)).status).toBeLessThan(500);
});

test("answers, cancels, retries and pages", async () => {
  let tries = 0;
  const flaky = skillOf("flaky", { work: () => (tries++ === 0 ? Promise.reject(new Error("Down")) : "up") });
  const { api } = served([asking, flaky]);
  const start = async (name) => (await api(`/skills/${name}/runs`, {})).body.runId;
  const [answered, cancelled, retried] = [await start("asking"), await start("asking"), await start("flaky")];
  expect((await api(`/runs/${answered}/answer`, { value: "yes" })).status).toBe(400);
  expect((await api(`/runs/${answered}/answer`, { value: false })).body.artifacts.ok).toBe(false);
  expect((await api(`/runs/${answered}/answer`, { value: true })).status).toBe(409);
  expect((await api(`/runs/${cancelled}/cancel`, "")).body.status).toBe("cancelled");
  expect((await api(`/runs/${retried}/retry`, "")).body.artifacts.work).toBe("up");

  const first = (await api("/runs?limit=2")).body;
  const second = (await api(`/runs?limit=2&before=${first.next}`)).body;
  expect([...first.runs, ...second.runs].map(({ runId }) => runId)).toEqual([retried, cancelled, answered]);
  expect(second.next).toBeUndefined();
});

test("streams a run that another runtime's worker drives, and resumes a stream", async () => {
  const store = join(tempDir(), "runs.db");
  const { api, raw } = served([asking], {}, { store });
  const { status, headers, body } = await api("/skills/asking/runs?wait=false", {});
  expect([status, headers.get("location")]).toEqual([202, `/api/runs/${body.runId}`]);
  const events = `/runs/${body.runId}/events`;
  const stream = (await raw(events)).body.pipeThrough(new TextDecoderStream());
  await testRuntime([asking], { store }).startWorker();
  let text = "";
  for await (const chunk of stream) {
    text += chunk;
    if (chunk.includes("need_human_input")) await api(`/runs/${body.runId}/answer?wait=false`, { value: true });
  }
  const names = (events) => events.match(/(?<=^event: )(step|result)/gm);
  expect(text).toContain('"status":"queued"');
  expect(names(text)).toEqual(["step", "step", "result"]);
  expect(text).toContain('"artifacts":{"first":1,"ok":true}');
  expect(names(await (await raw(events, undefined, { "last-event-id": "0" })).text())).toEqual(["step", "result"]);
  expect((await raw(events, undefined, { "last-event-id": "end" })).status).toBe(204);
});

test("a stream doesn't read the run again for each step of its children", async () => {
  const wait = ({ input }) => new Promise((resolve) => setTimeout(resolve, input % 10));
  const fan = skillOf("fan", { all: () => call(Array.from({ length: 300 }, (_, index) => call("leaf", index))) });
  const { runtime, api, raw } = served([fan, skillOf("leaf", { wait })]);
  const { runId } = (await api("/skills/fan/runs?wait=false", {})).body;
  const [reads, began] = [vi.spyOn(runtime, "getRun"), performance.now()];
  const text = (await raw(`/runs/${runId}/events`)).text();
  await runtime.waitFor(runId);
  expect(await text).toContain('"status":"success"');
  const polls = (performance.now() - began) / 250;
  expect(reads.mock.calls.length).toBeLessThan(polls + 10);
});

test("the cause of a broken skill or store, which names the server's paths, goes only to the log", async () => {
  const dir = tempProject({ "skills/broken/skill.js": 'import "missing-package";', "bad.db": "not a database" });
  const logger = { error: vi.fn() };
  for (const [code, options] of [
    ["invalid_skill", { projectDir: dir }],
    ["store_corrupt", { store: join(dir, "bad.db") }],
  ]) {
    const runtime = createRuntime({ store: ":memory:", ...options });
    const handler = createHandler(runtime, { token: TOKEN, logger });
    const headers = { authorization: `Bearer ${TOKEN}` };
    const { error } = await (await handler(new Request(`${SITE}/api/skills/broken`, { headers }))).json();
    await runtime.close();
    expect(error).toEqual({ code, message: expect.not.stringContaining(dir) });
    expect(logger.error).toHaveBeenLastCalledWith(expect.stringContaining(dir));
  }
});

test("the OpenAPI document checks each skill's requests and replies, recursive schemas included", async () => {
  const node = z.object({
    size: z.number(),
    get parts() {
      return z.array(node);
    },
  });
  const tree = skillOf(
    "tree",
    { size: ({ input }) => input.size },
    { input: node, output: z.object({ size: z.number() }) },
  );
  const { api } = served([tree], { basePath: "/tools" });
  const { body: document } = await api("/openapi.json");
  expect(document.servers).toEqual([{ url: "/tools/api" }]);
  const { requestBody, responses } = document.paths["/skills/tree/runs"].post;
  const fits = ({ content }, value) =>
    new Ajv2020({ strict: false }).validate(
      { ...content["application/json"].schema, components: document.components },
      value,
    );
  const input = { size: 1, parts: [{ size: 2, parts: [] }] };
  expect(fits(requestBody, { input })).toBe(true);
  expect(fits(requestBody, { input: { size: 1, parts: [{ size: "2", parts: [] }] } })).toBe(false);
  const { body: result } = await api("/skills/tree/runs", { input });
  expect(fits(responses[200], result)).toBe(true);
  expect(fits(responses[200], { ...result, artifacts: {} })).toBe(false);
});

test("open streams are limited, and a closed one frees its place", async () => {
  const { api, raw } = served([asking]);
  const events = `/runs/${(await api("/skills/asking/runs", {})).body.runId}/events`;
  const open = [];
  while (open.length < 1000) open.push(await raw(events));
  expect(await api(events)).toMatchObject({ status: 503, body: { error: { code: "server_busy" } } });
  await Promise.all(open.map((response) => response.body.cancel()));
  await eventually(async () => {
    const response = await raw(events);
    await response.body.cancel();
    expect(response.status).toBe(200);
  });
});
