import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ask, call } from "skillwright";
import { settableClock } from "skillwright/testing";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

const pause = () => ask({ question: "Go on?", answer: z.boolean() });
const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });
const storePath = () => join(tempDir(), "runs.db");

describe("keys", () => {
  test("the same key is the same run, at once or later, within one tenant", async () => {
    const work = vi.fn(() => sleep(10));
    const runtime = testRuntime([skillOf("s", { work })]);
    const start = (more) => runtime.runSkill("s", { input: { a: 1, b: 2 }, key: "order-1", ...more });
    const results = [...(await Promise.all([start(), start(), start()])), await start({ input: { b: 2, a: 1 } })];
    expect(new Set(results.map(({ runId, status }) => runId + status)).size).toBe(1);
    expect(work).toHaveBeenCalledOnce();
    await expect(start({ input: { a: 2 } })).rejects.toMatchObject({ code: "key_conflict" });
    expect((await start({ tenant: "acme" })).runId).not.toBe(results[0].runId);
  });
});

test("a default that changes from call to call is no conflict", async () => {
  const runtime = testRuntime([
    skillOf("s", { a() {} }, { input: z.object({ nonce: z.number().default(Math.random) }) }),
  ]);
  const start = () => runtime.runSkill("s", { input: {}, key: "k" });
  expect((await start()).runId).toBe((await start()).runId);
});

describe("the services that a call brought", () => {
  const skills = [skillOf("s", { pause, send: ({ services }) => services.mail })];

  test("stay with its run in the same runtime, through a worker and a question", async () => {
    const runtime = testRuntime(skills, { services: { mail: "shared" } });
    const { runId } = await runtime.startSkill("s", { input: {}, services: { mail: "own" } });
    await runtime.workOnce();
    expect((await runtime.answer(runId, true)).artifacts.send).toBe("own");
  });

  test("must be given again elsewhere, and the runtime's own never stand in", async () => {
    const options = { store: storePath(), services: { mail: "shared" } };
    const { runId } = await testRuntime(skills, options).runSkill("s", { input: {}, services: { mail: "own" } });
    const other = testRuntime(skills, options);
    await expect(other.answer(runId, true)).rejects.toMatchObject({ code: "run_held" });
    await other.submitAnswer(runId, true);
    await other.workOnce();
    expect((await other.getRun(runId)).held).toContain('"mail"');
    expect((await other.waitFor(runId, { services: { mail: "own" } })).artifacts.send).toBe("own");
  });
});

describe("workers", () => {
  test("a worker takes started runs, no more at a time than its limit", async () => {
    let active = 0;
    let peak = 0;
    const work = async () => {
      peak = Math.max(peak, ++active);
      await sleep(20);
      active--;
    };
    const runtime = testRuntime([skillOf("s", { work })]);
    for (let n = 0; n < 12; n++) await runtime.startSkill("s", { input: n });
    expect(peak).toBe(0);
    await runtime.startWorker({ concurrency: 3 });
    await eventually(async () => expect(await runtime.listRuns({ status: "success" })).toHaveLength(12));
    expect(peak).toBe(3);
  });

  test("it leaves alone the runs whose skill or services it lacks, and is not starved by them", async () => {
    const store = storePath();
    const skills = [skillOf("known", { a() {} }), skillOf("needy", { a() {} }, { dependencies: ["db"] })];
    const service = testRuntime([...skills, skillOf("foreign", { a() {} })], { store, services: { db: {} } });
    for (const name of ["foreign", "foreign", "needy"]) await service.startSkill(name, { input: {} });
    await service.startSkill("known", { input: {}, services: { mailer: {} } });
    await service.startSkill("known", { input: {} });
    await testRuntime(skills, { store }).workOnce({ concurrency: 1 });
    expect((await service.listRuns()).map(({ status }) => status)).toEqual([
      "success",
      "queued",
      "queued",
      "queued",
      "queued",
    ]);
  });

  test("stop lets the current step finish, children included, and hands the run back", async () => {
    const store = storePath();
    const calls = [];
    const note = (name) => () => calls.push(name) && sleep(100);
    const child = skillOf("child", { a: note("a"), b: note("b") });
    const skills = [skillOf("s", { below: () => call(child, {}), c: note("c") }), child];
    const first = testRuntime(skills, { store });
    const { runId } = await first.startSkill("s", { input: {} });
    const begun = new Promise((resolve) => first.subscribe(({ step }) => step === "a" && resolve()));
    const worker = await first.startWorker();
    await begun;
    await worker.stop();
    expect([calls, (await first.getRun(runId)).status]).toEqual([["a"], "queued"]);
    await testRuntime(skills, { store }).workOnce();
    expect([calls, (await first.getRun(runId)).status]).toEqual([["a", "b", "c"], "success"]);
  });

  test("a step that outlasts the grace is aborted, and its run handed back", async () => {
    let signal;
    const runtime = testRuntime([skillOf("s", { hang: (step) => new Promise(() => (signal = step.signal)) })]);
    const { runId } = await runtime.startSkill("s", { input: {} });
    const worker = await runtime.startWorker({ grace: 10 });
    await eventually(() => expect(signal).toBeDefined());
    await worker.stop();
    expect([signal.aborted, (await runtime.getRun(runId)).status]).toEqual([true, "queued"]);
  });

  test("a cancel from another process aborts the step", async () => {
    const store = storePath();
    let signal;
    const skills = [skillOf("s", { hang: (step) => new Promise(() => (signal = step.signal)) })];
    const running = testRuntime(skills, { store }).runSkill("s", { input: {} });
    await eventually(() => expect(signal).toBeDefined());
    const other = testRuntime([], { store });
    expect((await other.cancel((await other.listRuns())[0].id)).status).toBe("cancelled");
    expect([(await running).status, signal.aborted]).toEqual(["cancelled", true]);
  });
});

test("retry goes on from the failed step, and the report keeps the failure", async () => {
  const first = vi.fn();
  const second = vi.fn().mockRejectedValueOnce(new Error("Down.")).mockResolvedValue("up");
  const runtime = testRuntime([skillOf("s", { first, second })]);
  const { runId } = await runtime.runSkill("s", { input: {} });
  expect((await runtime.retry(runId)).artifacts.second).toBe("up");
  expect(first).toHaveBeenCalledOnce();
  expect((await runtime.getRun(runId)).steps.map(({ status }) => status)).toEqual(["done", "failed", "done"]);
  await expect(runtime.retry(runId)).rejects.toMatchObject({ code: "retry_conflict" });
  expect((await runtime.cancel(runId)).status).toBe("success");
});

test("R9: a run resumes after its code is edited, and is held, naming the step, after one is inserted", async () => {
  const store = storePath();
  const deploy = (steps, fields) => testRuntime([skillOf("s", steps, fields)], { store });
  const start = async () => (await deploy({ pause, send: () => "old" }).runSkill("s", { input: {} })).runId;
  expect((await deploy({ pause, send: () => "edited" }).answer(await start(), true)).artifacts.send).toBe("edited");

  const runId = await start();
  const send = vi.fn();
  const inserted = deploy({ pause, audit() {}, send });
  await expect(inserted.answer(runId, true)).rejects.toMatchObject({
    code: "run_held",
    message: expect.stringContaining('"audit"'),
  });
  await inserted.submitAnswer(runId, true);
  await inserted.workOnce();
  expect(await inserted.getRun(runId)).toMatchObject({
    status: "queued",
    held: expect.stringContaining('"audit" was added'),
  });
  expect(send).not.toHaveBeenCalled();

  const both = [
    skillOf("s", { pause, send: () => "old" }),
    skillOf("s", { pause, audit() {}, send }, { version: "2" }),
  ];
  expect((await testRuntime(both, { store }).waitFor(runId)).artifacts.send).toBe("old");
});

test("R13: prune deletes old finished trees, and keeps waiting and recent runs", async () => {
  const clock = settableClock("2027-01-01");
  const child = skillOf("child", { a() {} });
  const below = () => call(child, {});
  const runtime = testRuntime([skillOf("done", { below }), skillOf("waits", { below, pause })], { clock });
  const old = await runtime.runSkill("done", { input: {} });
  const [oldChild] = (await runtime.getRun(old.runId)).children;
  const waiting = await runtime.runSkill("waits", { input: {} });
  clock.advance("100d");
  const recent = await runtime.runSkill("done", { input: {} });
  expect(await runtime.prune({ olderThan: "90d" })).toBe(1);
  expect((await runtime.listRuns()).map(({ id }) => id)).toEqual([recent.runId, waiting.runId]);
  await expect(runtime.getRun(oldChild.id)).rejects.toMatchObject({ code: "unknown_run" });
  expect((await runtime.getRun(waiting.runId)).children).toHaveLength(1);
  expect((await runtime.answer(waiting.runId, true)).status).toBe("success");
});

test("close waits for the calls under way, and refuses later ones", async () => {
  const runtime = testRuntime([skillOf("s", { a: () => sleep(20), b() {} })]);
  const running = runtime.runSkill("s", { input: {} });
  await runtime.close();
  expect((await running).status).toBe("success");
  await expect(runtime.listRuns()).rejects.toMatchObject({ code: "runtime_closed" });
});
