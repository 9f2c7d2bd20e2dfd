import { expect, test } from "vitest";
import { z } from "zod";
import { tempDir, writeFiles } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

const SOUND = { description: "Use when an invoice must be matched to a purchase order.", notFor: ["paying"] };
const sound = (fields = {}, steps = { work: () => 1 }) => skillOf("match", steps, { ...SOUND, ...fields });
const lint = async (skill, options = {}, flags = {}) =>
  (await testRuntime([skill].flat(), options).lint(flags)).map(({ level, rule }) => `${level} ${rule}`);
const withOptions = (count) =>
  z.object({
    file: z.string(),
    ...Object.fromEntries(Array.from({ length: count }, (_, index) => [`o${index}`, z.int().default(1)])),
  });

test("a sound skill has no findings, in English or Chinese", async () => {
  expect(await lint(sound({ input: withOptions(5) }))).toEqual([]);
  expect(await lint(sound({ description: "当需要把发票与采购订单核对时使用。" }))).toEqual([]);
});

test.each(["Helps with various tasks.", "Use when the user needs to process data.", "Reports.", "处理各种相关任务"])(
  "%j is vague",
  async (description) => expect(await lint(sound({ description }))).toEqual(["error vague_description"]),
);

test("a missing notFor is an error", async () => {
  expect(await lint(sound({ notFor: [] }))).toEqual(["error missing_not_for"]);
});

test("six options are advice, which a reason waives", async () => {
  const thick = (waivers?) => lint(sound({ input: withOptions(6), waivers }));
  expect(await thick()).toEqual(["advice too_many_options"]);
  expect(await thick({ too_many_options: "Each is one of the ledger's own settings." })).toEqual([
    "waived too_many_options",
  ]);
  expect(await thick({ too_many_options: " " })).toEqual(["error invalid_waiver", "advice too_many_options"]);
});

test("fields passed between steps are counted however they are read", async () => {
  const eight = {
    load: () => ({}),
    rows: () => [],
    check: ({ load, rows }) => [load.a, load.b, load?.c, load.a, rows.map(String), rows.length, "load.z"],
    price: ({ load: { d, e: renamed } }) => d + renamed,
    post(step) {
      const { f, g } = step.load;
      return f + g;
    },
  };
  expect(await lint(sound({}, eight))).toEqual([]);
  const [finding] = await testRuntime([sound({}, { ...eight, file: ({ price }) => price })]).lint();
  expect(finding.message).toContain(
    "9 fields passed between its steps, more than 8: load.a, load.b, load.c, load.d, load.e, load.f, load.g, rows, price",
  );
});

test("an output schema may change only with a new version, or when that is accepted", async () => {
  const options = { projectDir: tempDir() };
  const first = sound({ output: z.object({ total: z.number(), description: z.string() }) });
  const reworded = sound({ output: z.object({ description: z.string(), total: z.number().describe("In cents.") }) });
  const output = z.object({ total: z.number() });
  expect([await lint(first, options), await lint(reworded, options)]).toEqual([[], []]);
  for (const _ of [1, 2]) expect(await lint(sound({ output }), options)).toEqual(["error output_changed"]);
  expect(await lint([first, sound({ output, version: "2" })], options)).toEqual([]);
  expect(await lint(sound({ output }), options, { acceptOutputs: true })).toEqual([]);
  expect(await lint(sound({ output }), options)).toEqual([]);

  writeFiles(options.projectDir, { "index/outputs.json": "<<<<<<< HEAD" });
  await expect(lint(first, options)).rejects.toThrow(/outputs.json cannot be read/);
});
