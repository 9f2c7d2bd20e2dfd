import { statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { ask } from "skillwright";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

const big = "x".repeat(2 ** 20);
const pause = () => ask({ question: "Go on?", answer: z.boolean() });

/** What a later step sees of a value, on the first pass and then after a resume from the store. */
function observer() {
  let current;
  let seen = [];
  const look = ({ make }) => void seen.push(make);
  const runtime = testRuntime([skillOf("s", { make: () => current, first: look, pause, second: look })]);
  return async (value) => {
    current = value;
    seen = [];
    const { runId, error } = await runtime.runSkill("s", { input: {} });
    if (error) return error;
    await runtime.answer(runId, true);
    return seen;
  };
}

describe("stored values", () => {
  test("R1: dates, maps, sets, big integers and bytes are equal on the first pass and after a resume", async () => {
    const value = {
      date: new Date("2026-03-08T16:30:00Z"),
      map: new Map([[{ id: 1 }, new Set([1n, "a"])]]),
      big: 2n ** 80n,
      bytes: new Uint8Array([0, 255]),
      buffer: Buffer.from("text").subarray(1, 3),
      odd: [undefined, Number.NaN, -0, Number.POSITIVE_INFINITY],
    };
    expect(await observer()(value)).toStrictEqual([value, value]);
  });

  test("any storable value comes back equal", async () => {
    const observe = observer();
    const key = fc.string({ unit: "binary" }).filter((name) => name !== "__proto__");
    const values = fc.anything({
      key,
      withBigInt: true,
      withDate: true,
      withMap: true,
      withSet: true,
      withTypedArray: true,
      stringUnit: "binary",
    });
    const halfPairs = fc.constantFrom(["\ud800", 1n], "\udc00\0", { "\ud800": undefined });
    const property = fc.asyncProperty(
      fc.oneof({ arbitrary: values, weight: 20 }, { arbitrary: halfPairs, weight: 1 }),
      async (value) => {
        expect(await observe(value)).toEqual([value, value]);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 300 });
  });

  test.each([
    [{ list: [1, { run() {} }] }, "make.list[1].run is a function"],
    [{ client: new (class Client {})() }, "make.client is an instance of Client"],
    [{ later: Promise.resolve() }, "make.later is an instance of Promise"],
    [{ nested: pause() }, "make.nested is an instance of StepInstruction"],
  ])("R2: what cannot be stored is an error that names the path (%#)", async (value, message) => {
    expect(await observer()(value)).toMatchObject({
      code: "unstorable_value",
      message: expect.stringContaining(message),
    });
  });

  test("an artifact that is a step's output in another order keeps its own", async () => {
    const entries = Array.from({ length: 500 }, (_, n) => [`key${n}`, n]);
    const steps = { map: () => new Map(entries), object: () => Object.fromEntries(entries) };
    const terminate = () => ({
      artifacts: { map: new Map(entries.toReversed()), object: Object.fromEntries(entries.toReversed()) },
    });
    const { artifacts } = await testRuntime([skillOf("s", steps, { terminate })]).runSkill("s", { input: {} });
    expect([[...artifacts.map][0], Object.entries(artifacts.object)[0]]).toEqual([entries[499], entries[499]]);
  });

  test("a value that contains itself is refused", async () => {
    const loop = {};
    loop.self = loop;
    expect((await observer()(loop)).message).toContain("contains itself");
  });

  test("R2: data that looks like a type tag or an instruction stays plain", async () => {
    const observe = observer();
    const tagged = [["Date", "2020-01-01"], { $type: "Map", kind: "stop", body: {} }, '~[["Set"]]'];
    for (const value of [...tagged, [...tagged, 1n], JSON.parse('{"__proto__":{"admin":true}}')]) {
      expect(await observe(value)).toStrictEqual([value, value]);
    }
    expect({}.admin).toBeUndefined();
  });

  test("R3: a step that changes an earlier output or the input changes nothing for the next", async () => {
    const kept = { list: [3, 1], when: new Date(0) };
    const change = ({ make, input }) => {
      make.list.sort();
      make.when.setTime(5);
      input.n++;
      kept.list.push(9);
    };
    const look = ({ make, input }) => [make, input];
    const runtime = testRuntime([skillOf("s", { make: () => kept, change, first: look, pause, second: look })]);
    const { artifacts } = await runtime.answer((await runtime.runSkill("s", { input: { n: 1 } })).runId, true);
    expect(artifacts.first).toEqual([{ list: [3, 1], when: new Date(0) }, { n: 1 }]);
    expect(artifacts.second).toEqual(artifacts.first);
  });

  test.each([
    ["the default terminate", {}],
    ["an output schema", { output: z.object({ big: z.string() }) }],
    ["a field of it as an artifact", { big: () => ({ big }), terminate: (step) => ({ artifacts: step.big }) }],
    ["its own terminate", { terminate: ({ big }) => ({ artifacts: { big } }) }],
  ])("R4: a 1 MB early output of 50 steps is stored once, with %s", async (_, fields) => {
    const store = join(tempDir(), "runs.db");
    const later = Array.from({ length: 49 }, (_, n) => [`step${n}`, (step) => step.big.length]);
    const runtime = testRuntime([skillOf("s", { big: () => big, ...Object.fromEntries(later) }, fields)], { store });
    const { runId, artifacts } = await runtime.runSkill("s", { input: {} });
    expect(artifacts.big).toBe(big);
    expect((await runtime.getRun(runId)).artifacts.big).toBe(big);
    await runtime.close();
    expect(statSync(store).size).toBeLessThan(1.3 * 2 ** 20);
  });
});
