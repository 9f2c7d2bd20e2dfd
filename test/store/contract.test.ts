import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { ask, call } from "skillwright";
import { settableClock } from "skillwright/testing";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { eventually } from "../support/processes.js";
import { tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

// What databases are apt to do differently. The system tests run this file, and the engine's, on Postgres too.

const storePath = () => join(tempDir(), "runs.db");
const pause = () => ask({ question: "Go on?", answer: z.boolean() });
const statuses = async (runtime) => (await runtime.listRuns({ limit: 1000 })).map(({ status }) => status);

test("any text comes back as it went in, NUL included, as a value or as a name", async () => {
  const unit = fc.constantFrom("\0", "\uffff", "0", "1", "\\", "'", '"', "?", "$1", "%", "é", "周", "😀", "\n");
  const texts = fc.sample(fc.string({ unit, minLength: 1 }), { seed: 8, numRuns: 100 });
  const work = vi.fn((text) => text);
  let tries = 0;
  const keep = async ({ input, once, attach }) => {
    for (const text of new Set(input)) await Promise.all([once(text, () => work(text)), attach(text, text)]);
    if (++tries === 1) throw new Error("Again.");
    return input;
  };
  const runtime = testRuntime([skillOf("s", { keep })]);
  const { runId } = await runtime.runSkill("s", { input: texts, key: "'; --\uffff0", tenant: "?\uffff" });
  expect((await runtime.retry(runId)).artifacts.keep).toEqual(texts);
  expect(work).toHaveBeenCalledTimes(new Set(texts).size);
  const { files, key, tenant } = await runtime.getRun(runId);
  expect([key, tenant]).toEqual(["'; --\uffff0", "?\uffff"]);
  expect(new Set(files.map(({ name }) => name))).toEqual(new Set(texts));
  for (const text of texts) expect(Buffer.from(await runtime.readFile(runId, text)).toString()).toBe(text);
  await expect(runtime.getRun("a\0b")).rejects.toMatchObject({ code: "unknown_run" });
});

test("files keep every byte, and are listed in byte order, to any runtime", async () => {
  const store = storePath();
  const large = Buffer.alloc(5 * 2 ** 20, Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)));
  const contents = { aa: large, z: Buffer.alloc(0), B: large.subarray(3, 9), _: Buffer.from("\\x00") };
  const write = ({ attach }) => Promise.all(Object.entries(contents).map(([name, bytes]) => attach(name, bytes)));
  const { runId } = await testRuntime([skillOf("s", { write })], { store }).runSkill("s", { input: {} });
  const other = testRuntime([], { store });
  const { files } = await other.getRun(runId);
  expect(files).toEqual(["B", "_", "aa", "z"].map((name) => ({ name, bytes: contents[name].length })));
  for (const { name } of files) expect(contents[name].equals(await other.readFile(runId, name))).toBe(true);
});

test("runs page newest first, with their times as numbers", async () => {
  const clock = settableClock("2100-01-01");
  const runtime = testRuntime([skillOf("s", { a() {} })], { clock });
  const started = await Promise.all(Array.from({ length: 500 }, () => runtime.startSkill("s", { input: {} })));
  const listed = [];
  for (let page; page?.length !== 0; listed.push(...page)) {
    page = await runtime.listRuns({ limit: 70, before: listed.at(-1)?.id });
  }
  expect(listed.map(({ id }) => id)).toEqual(
    started
      .map(({ runId }) => runId)
      .sort()
      .reverse(),
  );
  expect(listed[0].createdAt).toBe(clock.now().getTime());
});

test("each way of queueing a run reaches a worker of another runtime", async () => {
  const store = storePath();
  const child = skillOf("child", { pause });
  const flaky = vi.fn().mockRejectedValueOnce(new Error("Down."));
  const skills = [skillOf("s", { pause, below: () => call(child, {}), flaky }), child];
  const caller = testRuntime(skills, { store });
  await testRuntime(skills, { store }).startWorker();
  const reaches = (id, expected) => eventually(async () => expect(await caller.getRun(id)).toMatchObject(expected));
  const startAsFarAsChild = async () => {
    const { runId } = await caller.startSkill("s", { input: {} });
    await reaches(runId, { status: "need_human_input" });
    await caller.submitAnswer(runId, true);
    await reaches(runId, { status: "need_human_input", children: [{ status: "need_human_input" }] });
    return runId;
  };

  const answered = await startAsFarAsChild();
  await caller.submitAnswer(answered, true);
  await reaches(answered, { status: "failed" });
  await caller.submitRetry(answered);
  await reaches(answered, { status: "success" });

  const orphaned = await startAsFarAsChild();
  await caller.cancel((await caller.getRun(orphaned)).children[0].id);
  await reaches(orphaned, { status: "failed", error: { code: "child_cancelled" } });
});

test("a root that is woken while it runs goes on, and doesn't park on stale news", async () => {
  const store = storePath();
  const quick = skillOf("quick", { pause });
  const answerSibling = () =>
    eventually(async () => {
      const [root] = await caller.listRuns();
      const [asker] = await caller.listRuns({ parentId: root.id, status: "need_human_input" });
      await caller.submitAnswer(asker.id, true);
    });
  const slow = skillOf("slow", { answerSibling });
  const both = () => call([call(quick, {}), call(slow, {})]);
  const skills = [skillOf("s", { both }), quick, slow];
  const caller = testRuntime(skills, { store });
  await caller.startSkill("s", { input: {} });
  await testRuntime(skills, { store }).workOnce();
  expect(await statuses(caller)).toEqual(["success"]);
});

test("runs that one worker had to leave go at once to a worker that has their skill", async () => {
  const store = storePath();
  const skills = [skillOf("s", { a() {} })];
  const able = testRuntime(skills, { store });
  await Promise.all(Array.from({ length: 20 }, () => able.startSkill("s", { input: {} })));
  await testRuntime([], { store }).workOnce();
  await able.workOnce();
  expect(await statuses(able)).toEqual(Array(20).fill("success"));
});

test("runtimes that start the same keys in opposite orders make each run once", async () => {
  const store = storePath();
  const work = vi.fn(() => sleep(1));
  const keys = Array.from({ length: 100 }, (_, n) => `key-${n}`);
  const runtimes = [0, 1].map(() => testRuntime([skillOf("s", { work })], { store }));
  await Promise.all(runtimes.map((runtime) => runtime.listRuns()));
  const [forward, backward] = await Promise.all(
    [keys, [...keys].reverse()].map((order, n) =>
      Promise.all(order.map((key) => runtimes[n].runSkill("s", { input: {}, key }))),
    ),
  );
  expect(forward).toEqual(backward.reverse());
  expect(work).toHaveBeenCalledTimes(100);
});
