import { createRuntime, decision, gate, SkillError, step } from "skillwright";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { skillOf, testRuntime } from "../support/runtime.js";

describe("defining a skill", () => {
  test("a plain class with no decorators is a skill, and each step's output is an artifact", async () => {
    class Greet {
      name = "greet";
      description = "Use to greet somebody.";
      input = z.object({ who: z.string().default("world") });
      procedure = ["address", "shout"];
      address({ input }) {
        return `hello ${input.who}`;
      }
      async shout({ address }) {
        return address.toUpperCase();
      }
    }
    expect(await testRuntime([Greet]).runSkill("greet", { input: {} })).toEqual({
      status: "success",
      artifacts: { address: "hello world", shout: "HELLO WORLD" },
      risks: [],
      runId: expect.any(String),
    });
  });

  test.each([
    [{ procedure: ["a", "missing"] }, 'the step "missing" is not a method'],
    [{ procedure: ["a", "a"] }, "listed twice"],
    [{ procedure: [] }, "`procedure` must list"],
    [{ procedure: ["a", "terminate"] }, '"terminate" cannot be a step'],
    [{ input: {} }, "`input` must be a zod schema"],
    [{ description: " " }, "`description`"],
    [{ name: "a/b" }, "`name`"],
    [{ version: 2 }, "`version` must be a string"],
  ])("%j is refused", (fields, message) => {
    expect(() => createRuntime({ skills: [skillOf("s", { a() {} }, fields)] })).toThrow(message);
  });

  test("a wrong policy is refused where it is written", () => {
    expect(() => decision({ temperature: 0.3 })).toThrow("from 0 to 0.2");
    expect(() => decision(() => {}, { kind: "method" })).toThrow("with the brackets");
    expect(() => step({ retries: -1 })).toThrow("whole number");
    expect(() => step({ timeout: "soon" })).toThrow("not a duration");
    const skill = skillOf("s", { a() {}, b() {} });
    gate({ backTo: "b", times: 1 })(skill, "a");
    expect(() => createRuntime({ skills: [skill] })).toThrow("not an earlier step");
  });

  test("a run can change neither the procedure nor the instance", async () => {
    const runtime = testRuntime([
      skillOf("adds", {
        a() {
          this.procedure.push("a");
        },
      }),
      skillOf("keeps", {
        a() {
          this.leak = 1;
        },
      }),
    ]);
    expect((await runtime.runSkill("adds", { input: {} })).status).toBe("failed");
    expect((await runtime.runSkill("keeps", { input: {} })).error).toMatchObject({
      message: expect.stringContaining("in step outputs"),
      at: expect.stringMatching(/^core.skills\.test\.ts:\d+$/),
    });
  });

  test("reading a later step fails at run time too", async () => {
    const runtime = testRuntime([skillOf("s", { early: ({ late }) => late, late: () => 1 })]);
    expect((await runtime.runSkill("s", { input: {} })).error).toMatchObject({ code: "step_order", step: "early" });
  });

  test("a step may share its name with a field of the context", async () => {
    const runtime = testRuntime([skillOf("s", { run: ({ run }) => run.skill, log: ({ run }) => `${run}!` })]);
    expect((await runtime.runSkill("s", { input: {} })).artifacts).toEqual({ run: "s", log: "s!" });
  });
});

describe("misuse throws before a run exists", () => {
  test.each([
    ["nope", { input: {} }, "unknown_skill", "Skills: s"],
    ["s", { input: { n: "1" }, services: { db: 1 } }, "invalid_input", "n: Invalid input"],
    ["s", { input: {}, services: { db: 1 } }, "invalid_input", "n: is required"],
    ["s", { n: 1 }, "invalid_input", "under `input`"],
    ["s", { input: { n: 1 } }, "missing_dependency", '"db"'],
    ["s", { input: { n: 1 }, version: "9" }, "unknown_version", "It has: 1"],
    ["s", { input: { n: 1 }, key: "" }, "invalid_context", "`key`"],
  ])("%s with %j", async (name, ctx, code, message) => {
    const runtime = testRuntime([
      skillOf("s", { a() {} }, { input: z.object({ n: z.number() }), dependencies: ["db"] }),
    ]);
    const error = await runtime.runSkill(name, ctx).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(SkillError);
    expect(error).toMatchObject({ code, message: expect.stringContaining(message) });
    expect(await runtime.listRuns()).toEqual([]);
  });
});
