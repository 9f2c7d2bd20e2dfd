import fc from "fast-check";
import { scriptedModel } from "skillwright/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { rated, rater, SEVERITY } from "../support/deciding.js";
import { testRuntime } from "../support/runtime.js";

const SPLIT = [rated("low"), rated("medium"), rated("high")];

function voting(replies, question = {}) {
  const model = scriptedModel(replies);
  const runtime = testRuntime([rater({ votes: replies.length }, question)], { model });
  return { model, runtime, run: () => runtime.runSkill("rater", { input: "Checkout hangs" }) };
}

test("samples are taken side by side, and the majority wins", async () => {
  let allAsked;
  const together = new Promise((resolve) => {
    allAsked = resolve;
  });
  const model = scriptedModel(async () => {
    const turn = model.requests.length;
    if (turn === 3) allAsked();
    await together;
    return rated(turn === 1 ? "low" : "high");
  });
  const runtime = testRuntime([rater({ votes: 3 })], { model });
  const { artifacts, runId } = await runtime.runSkill("rater", { input: "x" });
  expect(artifacts.rate).toEqual({ severity: "high" });
  expect((await runtime.getRun(runId)).steps[0].decision.votes).toHaveLength(3);
});

test("prose is not compared, but a name in free text is a choice", async () => {
  const answer = z.object({ owner: z.string(), note: z.string(), headline: z.string() });
  const reply = (owner, note, headline) => ({ answer: { owner, note, headline } });
  const worded = [
    reply("dev-1", "a", "Site down"),
    reply("dev-1", "b", "Nobody can pay right now"),
    reply("dev-2", "c", "x"),
  ];
  expect((await voting(worded, { answer }).run()).artifacts.rate.owner).toBe("dev-1");
  const named = ["dev-1", "dev-2", "dev-3"].map((owner) => reply(owner, "same", "same"));
  expect((await voting(named, { answer }).run()).status).toBe("need_human_input");
});

test("an answer wins exactly when more than half of the votes chose it", async () => {
  const ballots = fc.array(fc.constantFrom("low", "medium", "high"), { minLength: 1, maxLength: 7 });
  const property = fc.asyncProperty(ballots, async (votes) => {
    const winner = votes.find((vote) => votes.filter((other) => other === vote).length > votes.length / 2);
    const { status, artifacts } = await voting(votes.map(rated)).run();
    expect([status, artifacts.rate?.severity]).toEqual([winner ? "success" : "need_human_input", winner]);
  });
  await fc.assert(property, { seed: 5, numRuns: 30 });
});

test("a split asks a person, whose answer is the decision and is remembered", async () => {
  let stepRuns = 0;
  const { runtime, run, model } = voting(SPLIT, () => {
    stepRuns++;
  });
  const waiting = await run();
  expect(waiting.question.text).toMatch(/split[\s\S]*1 for {"severity":"medium"}[\s\S]*Checkout hangs/);
  await expect(runtime.answer(waiting.runId, { severity: "dire" })).rejects.toMatchObject({ code: "invalid_answer" });
  expect((await runtime.answer(waiting.runId, { severity: "high" }, { by: "dev-1" })).artifacts.rate.severity).toBe(
    "high",
  );
  expect(stepRuns).toBe(1);

  const report = await runtime.getRun(waiting.runId);
  expect(report.steps[0].decision).toMatchObject({ source: "person", answer: { severity: "high" } });
  expect(report.figures).toMatchObject({ decisions: 1, questions: 1 });
  expect(report.figures.tokens).toBeGreaterThan(0);
  expect((await run()).artifacts.rate.severity).toBe("high");
  expect(model.requests).toHaveLength(3);
});

test("while a split is open, the same question waits too, and the first person's answer stands", async () => {
  const { runtime, run, model } = voting(SPLIT);
  const [first, second] = [await run(), await run()];
  expect(model.requests).toHaveLength(3);
  await runtime.answer(first.runId, { severity: "high" });
  const differing = await runtime.answer(second.runId, { severity: "low" });
  expect(differing).toMatchObject({ artifacts: { rate: { severity: "low" } }, risks: [{ code: "answers_differ" }] });
  expect((await run()).artifacts.rate.severity).toBe("high");
});

test("a person's answer goes through the schema's refinements and transforms", async () => {
  const allowed = z.enum(["a", "b", "c", "d"]).refine((letter) => letter !== "d", "d is taken");
  const { runtime, run } = voting(
    ["a", "b", "c"].map((answer) => ({ answer })),
    { answer: allowed.transform((letter) => letter.toUpperCase()) },
  );
  const { runId } = await run();
  expect((await runtime.answer(runId, "d")).question.text).toContain("d is taken");
  expect((await runtime.answer(runId, "b")).artifacts.rate).toBe("B");
  expect((await run()).artifacts.rate).toBe("B");
});

test("failed samples count against a majority, and too many of them are a model failure", async () => {
  const down = { fail: "unavailable" };
  expect((await voting([down, rated("high"), rated("high")]).run()).status).toBe("success");
  expect((await voting([down, rated("low"), rated("high")]).run()).status).toBe("need_human_input");
  const fellBack = await voting([down, down, rated("high")], { answer: SEVERITY, fallback: { severity: "low" } }).run();
  expect(fellBack).toMatchObject({ artifacts: { rate: { severity: "low" } }, risks: [{ code: "decision_fallback" }] });
});
