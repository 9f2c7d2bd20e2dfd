import { ask } from "skillwright";
import { scriptedModel, settableClock } from "skillwright/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { rated, rater } from "../support/deciding.js";
import { tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

const work = ({ input }) => {
  if (input === "fail") throw new Error("Broken");
  return input === "ask" ? ask({ question: "Go on?", answer: z.boolean() }) : 1;
};
const codes = ({ flags }) => flags.map(({ mend, code }) => `${mend}: ${code}`);

test("it counts each version's runs by outcome and by day, within the period and the tenant", async () => {
  const clock = settableClock("2026-12-01T12:00Z");
  const runtime = testRuntime(
    ["1", "2"].map((version) => skillOf("job", { work }, { version })),
    { clock },
  );
  const run = async (input, ctx = {}) => (await runtime.runSkill("job", { input, version: "1", ...ctx })).runId;
  await run("too old");
  clock.set("2027-01-03T23:59:59Z");
  for (const input of ["ok", "fail", "fail"]) await run(input);
  clock.set("2027-01-04T00:00Z");
  await runtime.answer(await run("ask"), true);
  await runtime.cancel(await run("ask"));
  await run("ask");
  await run("ok", { version: "2", tenant: "acme" });

  const { from, to, skills } = await runtime.health();
  const [first, second] = skills[0].versions;
  expect([from, to]).toEqual(["2026-12-22", "2027-01-04"]);
  expect(first).toMatchObject({
    version: "1",
    runs: 6,
    succeeded: 2,
    failed: 2,
    cancelled: 1,
    waiting: 1,
    asked: 1,
    successRate: 0.5,
  });
  expect(first.series).toHaveLength(14);
  expect(first.series.slice(-2)).toMatchObject([
    { day: "2027-01-03", runs: 3, failed: 2 },
    { day: "2027-01-04", runs: 2, failed: 0 },
  ]);
  expect(second).toMatchObject({ version: "2", runs: 1, successRate: 1, fallbackShare: undefined });
  expect(codes(skills[0])).toEqual(["description: rarely_used", "steps: failing"]);

  const runsIn = async (options) => (await runtime.health(options)).skills[0].versions.map(({ runs }) => runs);
  expect([await runsIn({ days: 1 }), await runsIn({ days: 60 }), await runsIn({ tenant: "acme" })]).toEqual([
    [3, 1],
    [7, 1],
    [0, 1],
  ]);
  await expect(runtime.health({ skill: "jbo" })).rejects.toMatchObject({ code: "unknown_skill" });
});

test("it gives p50 and p95 of the working time", async () => {
  const real = performance.now.bind(performance);
  let skipped = 0;
  const spy = vi.spyOn(performance, "now").mockImplementation(() => real() + skipped);
  onTestFinished(() => spy.mockRestore());
  const runtime = testRuntime([skillOf("job", { work: ({ input }) => (skipped += input) })]);
  for (let minutes = 20; minutes > 0; minutes--) await runtime.runSkill("job", { input: minutes * 60_000 });
  const [{ versions, flags }] = (await runtime.health()).skills;
  expect([versions[0].p50Ms, versions[0].p95Ms].map((time) => Math.round(time / 60_000))).toEqual([10, 19]);
  expect(flags).toEqual([]);
});

test("it gives tokens, the fallback share, the votes' agreement and corrections", async () => {
  const model = scriptedModel([rated("low"), rated("low"), rated("high"), ...Array(3).fill({ fail: "unavailable" })]);
  const runtime = testRuntime([rater({ votes: 3 }, { fallback: { severity: "low" } })], { model });
  const { runId } = await runtime.runSkill("rater", { input: "a" });
  await runtime.runSkill("rater", { input: "b" });
  await runtime.correct(runId, "rate", { severity: "high" });
  const [skill] = (await runtime.health()).skills;
  const { tokens } = (await runtime.getRun(runId)).figures;
  expect(skill.versions).toMatchObject([
    { tokens, decisions: 2, fallbackShare: 0.5, agreement: 2 / 3, corrections: 1 },
  ]);
  expect(codes(skill)).toEqual(expect.arrayContaining(["steps: fallbacks", "steps: unsteady"]));
});

test("it flags the pair whose descriptions overlap, and no other", async () => {
  const described = (name, description) => skillOf(name, { work }, { description });
  const runtime = testRuntime([
    described("weekly", "Use when someone wants a weekly status report from the task tracker."),
    described("digest", "Use when someone wants a status report each week from the tracker's tasks."),
    described("refund", "Use when someone wants a refund for an order."),
  ]);
  const { overlaps, skills } = await runtime.health();
  expect(overlaps).toMatchObject([{ skills: ["digest", "weekly"] }]);
  expect(skills.map((skill) => codes(skill).includes("boundaries: overlap"))).toEqual([true, false, true]);
});

test("a bundled skill is not flagged for being rarely used", async () => {
  const runtime = testRuntime(undefined, { projectDir: tempDir() });
  await runtime.runSkill("data_cleaner", { input: { source: "missing.csv" } });
  const { skills } = await runtime.health();
  expect(skills).toMatchObject([{ skill: "data_cleaner", versions: [{ runs: 1 }] }]);
  expect(codes(skills[0])).not.toContain("description: rarely_used");
});
