import { statSync } from "node:fs";
import { join } from "node:path";
import { ask, call, gate, sendBack, step } from "skillwright";
import { scriptedModel } from "skillwright/testing";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";
import { postgresUrl } from "../support/stores.js";
import Triage from "../support/triage.js";

const asker = skillOf("asker", { reply: ({ input }) => ask({ question: `Ship ${input}?`, answer: z.boolean() }) });
const double = skillOf("double", { twice: ({ input }) => input * 2 });

describe("child skills", () => {
  test("a child's question parks the parent, and is answered through it", async () => {
    const parent = skillOf("parent", { triage: () => call(Triage, { text: "All data is gone" }) });
    const runtime = testRuntime([parent], { model: scriptedModel([{ answer: { severity: "high" } }]) });
    const waiting = await runtime.runSkill("parent", { input: {} });
    expect(waiting).toMatchObject({ status: "need_human_input", question: { text: "Page on-call?" } });
    const done = await runtime.answer(waiting.runId, true);
    expect(done.artifacts).toEqual({ triage: { severity: "high", page: true } });
    const { children } = await runtime.getRun(done.runId);
    expect(children).toMatchObject([{ skill: "ticket_triage", status: "success", trigger: { kind: "parent" } }]);
  });

  test("a child's artifacts are stored once, and come back whole through two parents and a restart", async () => {
    const store = join(tempDir(), "runs.db");
    const made = { text: "x".repeat(2_000_000), at: new Date(5) };
    const leaf = skillOf("leaf", { make: () => made }, { terminate: ({ make }) => ({ artifacts: make }) });
    const middle = skillOf("middle", { below: () => call(leaf, {}) });
    const top = skillOf("top", {
      below: () => call(middle, {}),
      wait: () => ask({ question: "Go on?", answer: z.boolean() }),
      measure: ({ below }) => below.below.text.length,
    });
    const first = testRuntime([top], { store });
    const { runId } = await first.runSkill("top", { input: {} });
    await first.close();
    if (!postgresUrl) expect(statSync(store).size).toBeLessThan(3_000_000);
    const second = testRuntime([top], { store });
    expect((await second.answer(runId, true)).artifacts).toEqual({ below: { below: made }, wait: true, measure: 2e6 });
    expect((await second.getRun(runId, { outputs: true })).steps[0].output).toEqual({ below: made });
  });

  test("R14: with one of two waiting children answered, the parent still waits", async () => {
    const store = join(tempDir(), "runs.db");
    const fanOut = vi.fn(() => call([call(asker, "a"), call(asker, "b")]));
    const skills = [skillOf("parent", { fanOut }), asker];
    const first = await testRuntime(skills, { store }).runSkill("parent", { input: {} });
    const second = await testRuntime(skills, { store }).answer(first.runId, true);
    expect([first.question.text, second.status, second.question.text]).toEqual([
      "Ship a?",
      "need_human_input",
      "Ship b?",
    ]);
    const done = await testRuntime(skills, { store }).answer(first.runId, false);
    expect(done.artifacts.fanOut).toEqual([{ reply: true }, { reply: false }]);
    expect(fanOut).toHaveBeenCalledOnce();
  });

  test("an answer that comes while a sibling still runs is not lost", async () => {
    let finishSlow;
    const slow = skillOf("slow", { wait: () => new Promise((resolve) => (finishSlow = resolve)) });
    const middle = skillOf("middle", { below: () => call(asker, "deep") });
    const runtime = testRuntime([skillOf("parent", { both: () => call([call(middle, 0), call(slow, 0)]) })]);
    const parked = new Promise((resolve) => {
      runtime.subscribe((event) => event.type === "run_settled" && event.skill === "middle" && resolve(event.runId));
    });
    const running = runtime.runSkill("parent", { input: {} });
    await runtime.submitAnswer(await parked, true);
    finishSlow("late");
    expect((await running).artifacts.both).toEqual([{ below: { reply: true } }, { wait: "late" }]);
  });

  test("children run side by side under the limit, and their risks rise", async () => {
    let active = 0;
    let peak = 0;
    const child = skillOf("child", {
      async work({ input, addRisk }) {
        peak = Math.max(peak, ++active);
        await new Promise((resolve) => setTimeout(resolve, 5));
        active--;
        if (input === 4) addRisk({ code: "four", severity: "low", message: "Unlucky." });
        return input;
      },
    });
    const all = () =>
      call(
        Array.from({ length: 10 }, (_, n) => call(child, n)),
        { concurrency: 3 },
      );
    const result = await testRuntime([skillOf("parent", { all })]).runSkill("parent", { input: {} });
    expect(result.artifacts.all.map(({ work }) => work)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    expect(peak).toBe(3);
    expect(result.risks).toMatchObject([{ code: "four" }]);
  });

  test("a retry runs only the child that failed", async () => {
    const work = vi.fn(({ input }) => {
      if (input === "bad" && work.mock.calls.length < 3) throw new Error("Not yet.");
      return input;
    });
    const child = skillOf("child", { work });
    const runtime = testRuntime([skillOf("parent", { all: () => call([call(child, "good"), call(child, "bad")]) })]);
    const failed = await runtime.runSkill("parent", { input: {} });
    expect(failed.error.message).toMatch(/Not yet.*child/);
    expect((await runtime.retry(failed.runId)).status).toBe("success");
    expect(work).toHaveBeenCalledTimes(3);
  });

  test("a time-out of the calling step aborts the child before it is tried again", async () => {
    const signals = [];
    const work = ({ signal }) => (signals.push(signal) === 1 ? new Promise(() => {}) : signals[0].aborted);
    const parent = skillOf("parent", { below: () => call(child, 0) });
    const child = skillOf("child", { work });
    step({ timeout: 1000, retries: 1, backoff: 1 })(parent, "below");
    expect((await testRuntime([parent]).runSkill("parent", { input: {} })).artifacts).toEqual({
      below: { work: true },
    });
  });

  test("a retry gets past a child's invalid input once the step is mended", async () => {
    const strict = { ...double, input: z.number() };
    let input = "two";
    const runtime = testRuntime([skillOf("parent", { below: () => call(strict, input) })]);
    const { runId } = await runtime.runSkill("parent", { input: {} });
    input = 2;
    expect((await runtime.retry(runId)).artifacts).toEqual({ below: { twice: 4 } });
  });

  test("a waiting parent is held when its child's steps change, and isn't woken by a child that has ended", async () => {
    const store = join(tempDir(), "runs.db");
    const parent = skillOf("parent", { both: () => call([call("double", 1), call("asker", "a")]) });
    const { runId } = await testRuntime([parent, double, asker], { store }).runSkill("parent", { input: {} });
    const changed = testRuntime([parent, double, skillOf("asker", { reply: asker.reply, audit() {} })], { store });
    await changed.cancel((await changed.getRun(runId)).children[0].id);
    await expect(changed.answer(runId, true)).rejects.toMatchObject({ code: "run_held" });
    expect(await changed.getRun(runId)).toMatchObject({
      status: "need_human_input",
      held: expect.stringContaining('"audit"'),
    });
  });

  test("cancelling the parent reaches its children", async () => {
    let signal;
    const hang = skillOf("hang", { wait: (step) => new Promise(() => (signal = step.signal)) });
    const runtime = testRuntime([skillOf("parent", { all: () => call([call(asker, "a"), call(hang, 0)]) })]);
    const running = runtime.runSkill("parent", { input: {} });
    await vi.waitFor(() => expect(signal).toBeDefined());
    const [{ id }] = await runtime.listRuns();
    await runtime.cancel(id);
    expect((await running).status).toBe("cancelled");
    expect(signal.aborted).toBe(true);
    expect((await runtime.getRun(id)).children.map(({ status }) => status)).toEqual(["cancelled", "cancelled"]);
  });

  test("a child's invalid input, a cycle and runaway depth fail the parent", async () => {
    const chain = Array.from({ length: 30 }, (_, n) => skillOf(`s${n}`, { next: () => call(`s${n + 1}`, 0) }));
    const runtime = testRuntime([
      skillOf("ping", { next: () => call("pong", 0) }),
      skillOf("pong", { next: () => call("ping", 0) }),
      skillOf("careless", { next: () => call({ ...double, input: z.number() }, "two") }),
      ...chain,
    ]);
    const errorOf = async (name) => (await runtime.runSkill(name, { input: 0 })).error;
    expect(await errorOf("ping")).toMatchObject({
      code: "call_cycle",
      message: expect.stringContaining("ping → pong → ping"),
    });
    expect((await errorOf("s0")).code).toBe("call_too_deep");
    expect((await errorOf("careless")).code).toBe("invalid_input");
  });
});

describe("gates", () => {
  const gated = (passesOn) => {
    const seen = [];
    const skill = skillOf("gated", {
      plan: vi.fn(() => "plan"),
      build: ({ findings, idempotencyKey }) => seen.push({ findings, idempotencyKey }),
      check: ({ build }) => (build >= passesOn ? "passed" : sendBack([`Build ${build} is broken.`])),
    });
    gate({ backTo: "build", times: 2 })(skill, "check");
    return { skill, seen, runtime: testRuntime([skill]) };
  };

  test("a gate sends the run back with its findings", async () => {
    const { skill, seen, runtime } = gated(2);
    const result = await runtime.runSkill("gated", { input: {} });
    expect(result.artifacts).toEqual({ plan: "plan", build: 2, check: "passed" });
    expect(seen.map(({ findings }) => findings)).toEqual([[], ["Build 1 is broken."]]);
    expect(seen[0].idempotencyKey).not.toBe(seen[1].idempotencyKey);
    expect(skill.plan).toHaveBeenCalledOnce();
    const { steps } = await runtime.getRun(result.runId);
    expect(steps.map(({ name, status }) => `${name} ${status}`).slice(1, 4)).toEqual([
      "build done",
      "check sent_back",
      "build done",
    ]);
  });

  test("past its limit it asks a person, who can allow one more round or fail the run", async () => {
    const { seen, runtime } = gated(99);
    const waiting = await runtime.runSkill("gated", { input: {} });
    expect(waiting.question.text).toContain("Build 3 is broken.");
    expect((await runtime.answer(waiting.runId, true)).question.text).toContain("Build 4 is broken.");
    expect((await runtime.answer(waiting.runId, false)).error.code).toBe("gate_failed");
    expect(seen).toHaveLength(4);
  });
});
