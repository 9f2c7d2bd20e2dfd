import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { step } from "skillwright";
import { scriptedModel, settableClock } from "skillwright/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { anthropicStandIn } from "../support/anthropic-stand-in.js";
import { RATER_SOURCE, rated, rater, SEVERITY } from "../support/deciding.js";
import { eventually, startNode } from "../support/processes.js";
import { node, tempDir, tempProject } from "../support/project.js";
import { testRuntime } from "../support/runtime.js";

const atRandom = () => rated(["low", "medium", "high"][Math.floor(Math.random() * 3)]);
const decisionOf = async (runtime, { runId }) => (await runtime.getRun(runId)).steps[0].decision;

const RUN_MANY = `
import { createRuntime } from "skillwright";
import Rater from "./rater.js";
const [count, text, tenant] = process.argv.slice(2);
const runtime = createRuntime({ skills: [Rater], lease: process.env.LEASE });
const runs = Array.from({ length: Number(count) }, () => runtime.runSkill("rater", { input: { text }, tenant }));
console.log(JSON.stringify((await Promise.all(runs)).map((result) => result.artifacts.rate.severity)));
await runtime.close();
`;
const project = () => tempProject({ "rater.js": RATER_SOURCE, "many.js": RUN_MANY });

test("100 runs in two processes and after a restart give one answer for one model call", async () => {
  const api = await anthropicStandIn(() => sleep(300).then(atRandom));
  const dir = project();
  const run = async (args, env = {}) =>
    JSON.parse((await node(dir, ["many.js", ...args], { ...api.env, ...env })).stdout);

  const together = await Promise.all([run(["40", "Checkout hangs"]), run(["40", "Checkout hangs"])]);
  const answers = [...together.flat(), ...(await run(["20", "Checkout hangs"]))];
  expect(answers).toHaveLength(100);
  expect(new Set(answers).size).toBe(1);
  expect(api.requests).toHaveLength(1);

  await run(["1", "Checkout hangs!"]);
  expect(api.requests).toHaveLength(2);
  await run(["1", "Checkout hangs"], { CRITERIA: "Everything is high." });
  expect(api.requests).toHaveLength(3);
  await run(["1", "Checkout hangs", "acme"]);
  expect(api.requests).toHaveLength(4);
}, 120_000);

test("a process that dies while it asks the model holds the question only until its lease lapses", async () => {
  const api = await anthropicStandIn([{ hang: true }, rated("high")]);
  const dir = project();
  const dying = startNode(dir, ["many.js", "1", "Checkout hangs"], { ...api.env, LEASE: "1s" });
  await eventually(() => expect(api.requests).toHaveLength(1));
  dying.child.kill("SIGKILL");
  expect((await node(dir, ["many.js", "2", "Checkout hangs"], api.env)).stdout.trim()).toBe('["high","high"]');
  expect(api.requests).toHaveLength(2);
}, 60_000);

test("the report says that an answer was recalled, from which run, and at no cost", async () => {
  const runtime = testRuntime([rater()], { model: scriptedModel([{ ...rated("high"), reason: "Data is gone." }]) });
  const first = await runtime.runSkill("rater", { input: "x" });
  const second = await runtime.runSkill("rater", { input: "x" });
  expect(await decisionOf(runtime, first)).toMatchObject({ source: "model" });
  expect(await decisionOf(runtime, second)).toMatchObject({
    source: "memory",
    recalledFrom: first.runId,
    reason: "Data is gone.",
  });
  expect((await runtime.getRun(second.runId)).figures.tokens).toBe(0);
});

test.each([
  ["model", rater({ model: "other" })],
  ["version", rater({}, {}, { version: "2" })],
  ["answer schema", rater({}, { answer: z.object({ severity: z.enum(["low", "high"]) }) })],
  ["step's opt-out", rater({ remember: false })],
  ["call's opt-out", rater({}, { remember: false })],
])("a changed %s asks again", async (_, changed) => {
  const options = { model: scriptedModel(() => rated("low")), store: join(tempDir(), "runs.db") };
  await testRuntime([rater()], options).runSkill("rater", { input: "x" });
  await testRuntime([rater()], options).runSkill("rater", { input: "x" });
  expect(options.model.requests).toHaveLength(1);
  await testRuntime([changed], options).runSkill("rater", { input: "x" });
  expect(options.model.requests).toHaveLength(2);
});

test("neither a fallback nor a failure is remembered", async () => {
  const model = scriptedModel([{ fail: "unavailable" }, { fail: "refusal" }, rated("high")]);
  const runtime = testRuntime([rater({}, ({ services }) => ({ fallback: services.fallback }))], { model });
  const fellBack = await runtime.runSkill("rater", { input: "x", services: { fallback: { severity: "low" } } });
  expect(fellBack.risks[0].code).toBe("decision_fallback");
  expect((await runtime.runSkill("rater", { input: "x" })).error.code).toBe("model_refusal");
  expect((await runtime.runSkill("rater", { input: "x" })).artifacts.rate).toEqual({ severity: "high" });
});

test("runs that wait for a failing model share its failure instead of queueing for it", async () => {
  const model = scriptedModel(() => sleep(200).then(() => ({ fail: "unavailable" })));
  const runtime = testRuntime([rater({}, { fallback: { severity: "low" } })], { model });
  const results = await Promise.all(Array.from({ length: 30 }, () => runtime.runSkill("rater", { input: "x" })));
  expect(results.every(({ risks }) => risks[0].code === "decision_fallback")).toBe(true);
  // A run that arrives after the failure asks for itself.
  expect(model.requests.length).toBeLessThan(5);
});

const hangingOnce = () => {
  const model = scriptedModel(() => (model.requests.length === 1 ? new Promise(() => {}) : rated("high")));
  return model;
};

test("a cancelled asker leaves the question to the next, even if the model never returns", async () => {
  const model = hangingOnce();
  const runtime = testRuntime([rater()], { model });
  const stop = new AbortController();
  const first = runtime.runSkill("rater", { input: "x", signal: stop.signal });
  await eventually(() => expect(model.requests).toHaveLength(1));
  const second = runtime.runSkill("rater", { input: "x" });
  stop.abort();
  expect((await first).status).toBe("cancelled");
  expect((await second).artifacts.rate).toEqual({ severity: "high" });
});

test("a retry after a time-out doesn't wait for its own claim", async () => {
  const skill = rater();
  step({ timeout: "300ms", retries: 20, backoff: 0 })(skill, "rate");
  const { artifacts } = await testRuntime([skill], { model: hangingOnce() }).runSkill("rater", { input: "x" });
  expect(artifacts.rate).toEqual({ severity: "high" });
});

test("a recalled answer goes through the schema's transforms, and is dropped if a new refinement refuses it", async () => {
  const options = { model: scriptedModel([rated("low"), rated("high")]), store: join(tempDir(), "runs.db") };
  const shouting = testRuntime(
    [rater({}, { answer: SEVERITY.transform(({ severity }) => severity.toUpperCase()) })],
    options,
  );
  await shouting.runSkill("rater", { input: "x" });
  expect((await shouting.runSkill("rater", { input: "x" })).artifacts.rate).toBe("LOW");
  const picky = testRuntime([rater({}, { answer: SEVERITY.refine(({ severity }) => severity !== "low") })], options);
  expect((await picky.runSkill("rater", { input: "x" })).artifacts.rate).toEqual({ severity: "high" });
});

test("prune forgets the answers that no run has used within the period, and keeps corrections", async () => {
  const clock = settableClock("2027-01-01");
  const model = scriptedModel(() => rated("low"));
  const runtime = testRuntime([rater()], { model, clock });
  const run = (input) => runtime.runSkill("rater", { input });
  await run("used");
  await run("unused");
  await runtime.correct((await run("corrected")).runId, "rate", { severity: "high" }, { lesson: false });
  clock.advance("20d");
  await run("used");
  clock.advance("20d");
  await runtime.prune({ olderThan: "30d" });
  expect((await decisionOf(runtime, await run("used"))).source).toBe("memory");
  expect((await decisionOf(runtime, await run("unused"))).source).toBe("model");
  expect((await run("corrected")).artifacts.rate).toEqual({ severity: "high" });
});
