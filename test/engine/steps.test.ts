import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { decide, SkillError, step, stop } from "skillwright";
import { settableClock } from "skillwright/testing";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

const risk = { code: "thin_data", severity: "low", message: "Few rows." };
const never = () => new Promise(() => {});
const fail = (error) => () => Promise.reject(error);

async function run(steps, fields = {}, policy = undefined, ctx = {}) {
  const skill = skillOf("s", steps, fields);
  if (policy) step(policy)(skill, skill.procedure[0]);
  const runtime = testRuntime([skill]);
  const result = await runtime.runSkill("s", { input: {}, ...ctx });
  const report = await runtime.getRun(result.runId);
  // However a run ends, the store must tell the same story as the result.
  expect(report).toMatchObject({
    status: result.status,
    artifacts: result.artifacts,
    risks: result.risks,
    error: result.error,
  });
  return { ...result, report };
}

describe("retries and time-outs", () => {
  test("a step is retried with one idempotency key, and only the last try's risks count", async () => {
    const keys = new Set();
    const flaky = ({ attempt, idempotencyKey, addRisk }) => {
      keys.add(idempotencyKey);
      addRisk(risk);
      if (attempt < 3) throw new Error(`Try ${attempt}.`);
      return "done";
    };
    const { status, risks, report } = await run({ flaky }, {}, { retries: 2, backoff: 1 });
    expect([status, risks, keys.size]).toEqual(["success", [risk], 1]);
    expect(report.steps[0]).toMatchObject({ attempts: 3, errors: [{ message: "Try 1." }, { message: "Try 2." }] });
  });

  test("a SkillError gives its code, and is retried only if it says so", async () => {
    const final = await run({ a: fail(new SkillError("no_access", "No.")) }, {}, { retries: 2, backoff: 1 });
    expect([final.error, final.report.steps[0].attempts]).toEqual([
      { code: "no_access", message: "No.", step: "a" },
      1,
    ]);
    const passing = await run(
      { a: fail(new SkillError("busy", "Later.", { retryable: true })) },
      {},
      { retries: 2, backoff: 1 },
    );
    expect(passing.report.steps[0].attempts).toBe(3);
  });

  test("a time-out aborts the signal, even of a step that ignores it", async () => {
    const signals = [];
    const { error } = await run(
      { slow: ({ signal }) => never(signals.push(signal)) },
      {},
      { timeout: 10, retries: 1, backoff: 1 },
    );
    expect(error.code).toBe("step_timeout");
    expect(signals.map((signal) => signal.aborted)).toEqual([true, true]);
  });

  test("a retry waits for once() work that a timed-out try left running", async () => {
    let finish;
    const charge = vi.fn(() => new Promise((resolve) => (finish = resolve)));
    const pay = ({ once, attempt }) => Promise.all([once("charge", charge), attempt > 1 && finish("paid")]);
    expect((await run({ pay }, {}, { timeout: 200, retries: 1, backoff: 1 })).artifacts.pay[0]).toBe("paid");
    expect(charge).toHaveBeenCalledOnce();
  });

  test("once() keeps finished work across tries", async () => {
    const send = vi.fn(() => new Date(0));
    const deliver = async ({ once, attempt }) => {
      const sent = await once(101, send);
      if (attempt === 1) throw new Error("After sending.");
      return sent;
    };
    expect((await run({ deliver }, {}, { retries: 1, backoff: 1 })).artifacts.deliver).toEqual(new Date(0));
    expect(send).toHaveBeenCalledOnce();
  });
});

describe("every way out gives status, artifacts and risks", () => {
  const output = z.object({ n: z.number() });
  const warn = ({ addRisk }) => addRisk(risk);

  test("terminate", async () => {
    const terminate = () => ({ artifacts: { n: 1, extra: true }, risks: [{ ...risk, code: "late" }] });
    const result = await run({ warn }, { output, terminate });
    expect(result.artifacts).toEqual({ n: 1 });
    expect(result.risks.map(({ code }) => code)).toEqual(["thin_data", "late"]);
  });

  test("stop skips the later steps", async () => {
    const later = vi.fn();
    const result = await run(
      { warn, early: () => stop({ status: "success", artifacts: { n: 0 } }), later },
      { output },
    );
    expect(result).toMatchObject({ status: "success", artifacts: { n: 0 }, risks: [risk] });
    expect(later).not.toHaveBeenCalled();
    const failed = await run({ early: () => stop({ status: "failed", risks: [risk] }) }, { output });
    expect(failed.error).toEqual({ code: "stopped", message: "Few rows.", step: "early" });
  });

  test.each([
    ["terminate", { a() {} }, { terminate: () => ({ artifacts: { n: "1" } }) }],
    ["stop", { a: () => stop({ status: "success" }) }, {}],
    ["the default terminate", { n: () => "1" }, {}],
    ["a terminate that returns nothing", { a() {} }, { terminate() {} }],
  ])("a success's artifacts are checked: %s", async (_, steps, fields) => {
    expect((await run(steps, { output, ...fields })).error.code).toBe("invalid_output");
  });

  test("an error, whatever was thrown", async () => {
    const cause = new Error("connect ECONNREFUSED");
    expect(await run({ warn, b: fail(new Error("fetch failed", { cause })) })).toMatchObject({
      status: "failed",
      risks: [risk],
      error: { code: "step_failed", message: "fetch failed: connect ECONNREFUSED", step: "b" },
    });
    expect((await run({ a: fail(Object.assign(new Error(), { message: { quota: 0 } })) })).error.message).toContain(
      "quota",
    );
    expect((await run({ a: fail({ status: 500 }) })).error.message).toContain("500");
    expect((await run({ a() {} }, { terminate: fail(new Error("Late.")) })).error.step).toBe("terminate");
  });

  test("an aborted signal cancels, during a step, during a back-off or before the start", async () => {
    const during = new AbortController();
    expect(await run({ warn, b: () => never(during.abort()) }, {}, undefined, { signal: during.signal })).toMatchObject(
      {
        status: "cancelled",
        risks: [risk],
      },
    );
    const backingOff = await run(
      { a: fail(new Error("Again.")) },
      {},
      { retries: 1, backoff: "1h" },
      { signal: AbortSignal.timeout(30) },
    );
    expect(backingOff.status).toBe("cancelled");
    const a = vi.fn();
    expect((await run({ a }, {}, undefined, { signal: AbortSignal.abort() })).status).toBe("cancelled");
    expect(a).not.toHaveBeenCalled();
  });

  test("decide() outside a @decision step", async () => {
    expect((await run({ a: () => decide({ criteria: "c", evidence: "e", answer: z.boolean() }) })).error.code).toBe(
      "not_a_decision",
    );
  });
});

describe("a step's context", () => {
  test("has the clock, the run and both kinds of services", async () => {
    const look = ({ clock, run, services }) => [clock.now(), run.startedAt, run.tenant, services.a + services.b];
    const runtime = testRuntime([skillOf("s", { look })], {
      clock: settableClock("2027-01-04T00:00Z"),
      services: { a: 1, b: 1 },
    });
    const { artifacts } = await runtime.runSkill("s", { input: {}, tenant: "acme", services: { b: 2 } });
    expect(artifacts.look).toEqual([new Date("2027-01-04"), new Date("2027-01-04"), "acme", 3]);
  });

  test("keeps attached files with the run", async () => {
    const runtime = testRuntime([skillOf("s", { save: ({ attach }) => attach("report.md", "周报") })]);
    const { runId } = await runtime.runSkill("s", { input: {} });
    expect((await runtime.getRun(runId)).files).toEqual([{ name: "report.md", bytes: 6 }]);
    expect(Buffer.from(await runtime.readFile(runId, "report.md")).toString()).toBe("周报");
  });

  test("confines paths to the allowed folders, links included", async () => {
    const dir = tempDir();
    const allowed = join(dir, "data");
    mkdirSync(allowed);
    symlinkSync(dir, join(allowed, "up"));
    symlinkSync(join(dir, "nothing-yet"), join(allowed, "dangling"));
    const statusOf = async (path) =>
      (await run({ a: ({ resolvePath }) => resolvePath(path) }, {}, undefined, { folders: [allowed] })).error?.code;
    expect(await statusOf(join(allowed, "new/file.csv"))).toBeUndefined();
    for (const path of [`${allowed}/../x`, `${allowed}-other/x`, `${allowed}/up/x`, `${allowed}/dangling`, "x\0"]) {
      expect(await statusOf(path)).toBe("path_not_allowed");
    }
  });
});

test("listeners hear each step, and a broken one harms nothing", async () => {
  const runtime = testRuntime([skillOf("s", { a() {} })]);
  const heard = [];
  runtime.subscribe(fail(new Error("Broken listener.")));
  const unsubscribe = runtime.subscribe(({ type }) => heard.push(type));
  expect((await runtime.runSkill("s", { input: {} })).status).toBe("success");
  unsubscribe();
  await runtime.runSkill("s", { input: {} });
  expect(heard).toEqual(["run_started", "step_started", "step_finished", "run_settled"]);
});
