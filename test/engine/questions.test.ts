import { join } from "node:path";
import { ask } from "skillwright";
import { settableClock } from "skillwright/testing";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

const yesOrNo = (question, more = {}) => ask({ question, answer: z.boolean(), ...more });

describe("questions", () => {
  test("R6: over three pauses, each in a new runtime, every side effect runs once", async () => {
    const store = join(tempDir(), "runs.db");
    const effects = [];
    const steps = Object.fromEntries(["a", "b", "c"].map((name) => [name, () => effects.push(name) && yesOrNo(name)]));
    const fresh = () => testRuntime([skillOf("s", steps)], { store });
    let result = await fresh().runSkill("s", { input: {} });
    for (const value of [true, false, true]) result = await fresh().answer(result.runId, value, { by: "dev-1" });
    expect(result.artifacts).toEqual({ a: true, b: false, c: true });
    expect(effects).toEqual(["a", "b", "c"]);
    expect((await fresh().getRun(result.runId)).steps[1].question).toMatchObject({
      text: "b",
      value: false,
      by: "dev-1",
    });
  });

  test("a wrong answer is refused, and the run still waits", async () => {
    const answer = z.object({ count: z.number().int().min(1), note: z.string().default("none") });
    const runtime = testRuntime([skillOf("s", { a: () => ask({ question: "How many?", answer }) })]);
    const { runId } = await runtime.runSkill("s", { input: {} });
    for (const value of [{ count: 0 }, { count: 1, nite: "typo" }, "1", undefined]) {
      await expect(runtime.answer(runId, value)).rejects.toMatchObject({ code: "invalid_answer" });
    }
    expect((await runtime.answer(runId, { count: 2 })).artifacts.a).toEqual({ count: 2, note: "none" });
    await expect(runtime.answer(runId, { count: 3 })).rejects.toMatchObject({ code: "answer_conflict" });
  });

  test("simultaneous answers never spill into the next question", async () => {
    const runtime = testRuntime([skillOf("s", { a: () => yesOrNo("a"), b: () => yesOrNo("b") })]);
    const { runId, question } = await runtime.runSkill("s", { input: {} });
    const answers = await Promise.allSettled(Array.from({ length: 5 }, () => runtime.answer(runId, true)));
    expect(answers.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
    await expect(runtime.answer(runId, true, { question: question.id })).rejects.toMatchObject({
      code: "answer_conflict",
    });
    expect((await runtime.getRun(runId)).question.text).toBe("b");
  });

  test("an answer that set out before its question was asked is refused, but a clock that lags is no bar", async () => {
    const store = join(tempDir(), "runs.db");
    const skills = [skillOf("s", { a: () => yesOrNo("a") })];
    const { runId } = await testRuntime(skills, { store }).runSkill("s", { input: {} });
    const earlier = new Date(Date.now() - 60_000);
    const readings = [];
    const slow = testRuntime(skills, { store, clock: { now: () => readings.shift() ?? new Date() } });
    await slow.getRun(runId);
    for (const method of ["answer", "submitAnswer"]) {
      readings.push(earlier);
      await expect(slow[method](runId, true)).rejects.toMatchObject({ code: "answer_conflict" });
    }
    const lagging = testRuntime(skills, { store, clock: { now: () => earlier } });
    expect((await lagging.answer(runId, false)).artifacts).toEqual({ a: false });
  });

  test.each([
    z.string().refine((text) => text !== "x"),
    z.date(),
    z.string().regex(/^ops$/i),
    z.httpUrl(),
    z.string().transform(Number),
  ])("a schema that would lose a check in the store is refused (%#)", async (answer) => {
    const runtime = testRuntime([skillOf("s", { a: () => ask({ question: "?", answer }) })]);
    expect((await runtime.runSkill("s", { input: {} })).error.code).toBe("invalid_question");
  });

  test("a process without the skill changes nothing, unless it leaves the run to a worker", async () => {
    const store = join(tempDir(), "runs.db");
    const service = testRuntime([skillOf("s", { a: () => yesOrNo("a") })], { store });
    const { runId } = await service.runSkill("s", { input: {} });
    const other = testRuntime([], { store });
    await expect(other.answer(runId, true)).rejects.toMatchObject({ code: "run_held" });
    await other.submitAnswer(runId, false);
    await service.workOnce();
    expect((await other.getRun(runId)).artifacts).toEqual({ a: false });
  });
});

describe("deadlines", () => {
  async function parked(more) {
    const clock = settableClock("2027-01-04T09:00Z");
    const a = vi.fn(() => yesOrNo("Send?", { deadline: "2d", ...more }));
    const runtime = testRuntime([skillOf("s", { a })], { clock });
    const { runId } = await runtime.runSkill("s", { input: {} });
    const later = async (duration) => {
      clock.advance(duration);
      await runtime.workOnce();
      return runtime.getRun(runId);
    };
    return { runtime, clock, runId, later };
  }

  test("the default is taken when the deadline passes, with a risk", async () => {
    const { later } = await parked({ default: false });
    expect(await later("47h")).toMatchObject({
      status: "need_human_input",
      question: { deadline: "2027-01-06T09:00:00.000Z" },
    });
    expect(await later("1h")).toMatchObject({
      status: "success",
      artifacts: { a: false },
      risks: [{ code: "question_defaulted" }],
    });
  });

  test("with no default the run fails, and a retry asks again", async () => {
    const { runtime, runId, later } = await parked({});
    expect((await later("2d")).error.code).toBe("question_expired");
    expect((await runtime.retry(runId)).status).toBe("need_human_input");
  });

  test("a late answer is refused even if no worker has noticed the deadline", async () => {
    const { runtime, clock, runId } = await parked({ default: false });
    clock.advance("3d");
    await expect(runtime.answer(runId, true)).rejects.toMatchObject({ code: "answer_conflict" });
    expect((await runtime.waitFor(runId)).artifacts).toEqual({ a: false });
  });
});
