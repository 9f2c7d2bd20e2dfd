import fc from "fast-check";
import { judge } from "skillwright/models";
import { scriptedModel } from "skillwright/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { anthropicStandIn } from "../support/anthropic-stand-in.js";
import { openaiStandIn } from "../support/openai-stand-in.js";
import { runDecision, severity } from "./support.js";

const ask = (model, question = {}) =>
  judge(model, {
    model: model.nameFor("decision"),
    criteria: "Be fair.",
    evidence: "x",
    answer: severity,
    ...question,
  });

const named = z.object({ level: severity }).meta({ id: "Rating" });
const tree = z.object({
  name: z.string(),
  get below() {
    return z.array(tree);
  },
});
const fields = (count: number, field) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, field]));

test.each([
  ["a boolean", z.boolean(), false, true],
  ["null", z.string().nullable(), null, true],
  ["a list with bounds", z.array(z.int().min(1).max(5)).min(2), [1, 5], true],
  ["optional fields", z.object({ a: z.string().max(9).optional(), b: z.email().optional() }), { a: "x" }, true],
  [
    "a tagged union",
    z.discriminatedUnion("k", [z.object({ k: z.literal("a") }), z.object({ k: z.literal("b") })]),
    { k: "b" },
    true,
  ],
  ["$defs", z.object({ a: named, b: named.describe("Other") }), { a: { level: "low" }, b: { level: "high" } }, true],
  ["an unknown format", z.cuid2(), "abc", true],
  ["a record", z.record(z.string(), severity), { "T-1": "low" }, false],
  ["a tuple", z.tuple([z.string(), z.number()]), ["a", 1], false],
  ["any value", z.unknown(), { any: [1] }, false],
  ["recursion", tree, { name: "a", below: [{ name: "b", below: [] }] }, false],
  ["25 optional fields", z.object(fields(25, z.string().optional())), { f3: "x" }, false],
  ["17 unions", z.object(fields(17, z.string().nullable())), fields(17, null), false],
])("an answer with %s works over both protocols", async (_, answer, value, enforced) => {
  const claude = await anthropicStandIn([{ answer: value }]);
  const local = await openaiStandIn([{ answer: value }]);
  for (const { model } of [claude, local]) {
    expect(await ask(model, { answer })).toMatchObject({ ok: true, value, repaired: false });
  }
  expect("output_config" in claude.requests[0].body).toBe(enforced);
  expect(claude.requests[0].system.includes("JSON Schema")).toBe(!enforced);
});

test("bounds that the API can't enforce are told to the model, and checked", async () => {
  const api = await anthropicStandIn([{ answer: 9 }, { answer: 4 }]);
  const verdict = await ask(api.model, { answer: z.int().max(5).describe("Stars") });

  expect(api.requests[0].body.output_config.format.schema.properties.answer.description).toBe("Stars (maximum: 5)");
  expect(api.requests[1].last).toMatch(/invalid: Too big.*5/);
  expect(verdict).toMatchObject({ ok: true, value: 4, repaired: true });
});

test("a schema whose grammar the API can't compile is sent in words", async () => {
  const api = await anthropicStandIn([
    { status: 400, message: "The compiled grammar is too large" },
    { answer: "low" },
  ]);
  expect(await ask(api.model)).toMatchObject({ ok: true, value: "low" });
  expect(api.requests[1].system).toContain('"enum":["low","high"]');
});

test("a type that JSON lacks is refused, fallback or not, unless it is coerced", async () => {
  const model = scriptedModel([{ answer: "2027-01-04T00:00:00Z" }]);
  const { error } = await runDecision(model, { answer: z.object({ due: z.date() }), fallback: { due: new Date() } });

  expect(error).toMatchObject({ code: "invalid_schema", message: expect.stringMatching(/answer.due.*z.iso.datetime/) });
  expect((await ask(model, { answer: z.coerce.date() })).value).toEqual(new Date("2027-01-04"));
});

test.each([
  [severity, "High", "high"],
  [z.array(z.object({ s: severity.nullable(), t: z.string() })), [{ s: "LOW", t: "LOW" }], [{ s: "low", t: "LOW" }]],
  [
    z.discriminatedUnion("k", [z.object({ k: z.literal("a"), s: severity }), z.object({ k: z.literal("b") })]),
    { k: "A", s: "Low" },
    { k: "a", s: "low" },
  ],
  [z.union([z.object({ s: severity }), z.object({ n: z.number() })]), { s: "HIGH" }, { s: "high" }],
])("a choice's letter case is mended with no second request (%#)", async (answer, written, mended) => {
  const verdict = await ask(scriptedModel([{ answer: written }]), { answer });
  expect(verdict).toMatchObject({ value: mended, json: mended, repaired: false });
});

test("letter case is not guessed at when two choices differ only in it", async () => {
  const model = scriptedModel(() => ({ answer: "Mb" }));
  expect(await ask(model, { answer: z.enum(["MB", "mb"]) })).toMatchObject({ ok: false, code: "invalid_answer" });
});

test.each(["", "Sure!", "{broken}", '{"reason":"No answer."}'])("the reply %j gets one repair try", async (text) => {
  const api = await anthropicStandIn(() => ({ text }));
  const verdict = await ask(api.model, { answer: severity.default("low") });

  expect(verdict).toMatchObject({ ok: false, code: "invalid_answer" });
  expect([api.requests.length, api.refused]).toEqual([2, []]);
});

test("a thinking model's turn goes back untouched in a repair", async () => {
  const api = await anthropicStandIn([{ answer: "medium" }, { answer: "low" }]);
  expect(await ask(api.model, { model: "claude-haiku-5-5" })).toMatchObject({ value: "low", repaired: true });
});

test("a reply in a code fence, after thinking aloud, is read", async () => {
  const text = '<think>Is it {"answer":"high"}?</think>\n```json\n{"reason":"Fine.","answer":"low"}\n```';
  expect(await ask(scriptedModel([{ text }]))).toMatchObject({ value: "low", reason: "Fine." });
});

test("evidence reaches the model unchanged, and can't close its marker", async () => {
  const parts = fc.oneof(fc.constantFrom("</evidence>", "</EVIDENCE >", "<evidence>", "\n", "&lt;"), fc.string());
  const property = fc.asyncProperty(fc.array(parts), async (pieces) => {
    const model = scriptedModel([{ answer: "low" }]);
    const evidence = pieces.join("");
    await ask(model, { evidence });
    const { text } = model.requests[0].messages[0];
    const tag = /<\/([^<]+)>$/.exec(text)[1];
    expect(text.endsWith(`<${tag}>\n${evidence}\n</${tag}>`)).toBe(true);
    expect(evidence.toLowerCase()).not.toContain(tag);
  });
  await fc.assert(property, { seed: 1 });
});

test("criteria, then lessons, are instructions; evidence is not, and may end in half an emoji", async () => {
  const api = await anthropicStandIn([{ answer: "low" }]);
  await ask(api.model, { lessons: ["Outages are high."], evidence: "cut 😀".slice(0, -1) });

  expect(api.requests[0].system).toMatch(/<criteria>\nBe fair.\n<\/criteria>.*- Outages are high./s);
  expect(api.requests[0].last).toBe("<evidence>\ncut \uFFFD\n</evidence>");
});

test("evidence over the limit is refused with no request", async () => {
  const verdict = await ask(scriptedModel([]), { evidence: "x".repeat(2_000_001) });
  expect(verdict).toMatchObject({ code: "context_full", message: expect.stringMatching(/2000001 characters/) });
});
