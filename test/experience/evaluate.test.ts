import { join } from "node:path";
import { decide, decision } from "skillwright";
import { scriptedModel, settableClock } from "skillwright/testing";
import { expect, test } from "vitest";
import { rated, rater, SEVERITY } from "../support/deciding.js";
import { tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

test("it gives agreement and accuracy with the cases that flip, and leaves the memory as it was", async () => {
  let turn = 0;
  const model = scriptedModel(({ messages }) =>
    rated(messages[0].text.includes("wobbly") && turn++ % 4 === 1 ? "high" : "low"),
  );
  const runtime = testRuntime([rater()], { model });
  const run = async (input) => (await runtime.runSkill("rater", { input })).runId;
  const [, , wobbly, wrong] = [await run("steady"), await run("steady"), await run("wobbly"), await run("wrong")];
  await runtime.correct(wrong, "rate", { severity: "medium" }, { lesson: false });
  await runtime.correct(wobbly, "rate", { severity: "low" }, { lesson: false });

  const [point] = await runtime.evalDecisions({ times: 4 });
  expect(model.requests).toHaveLength(3 + 12);
  expect(point).toMatchObject({ skill: "rater", version: "1", step: "rate", agreement: 11 / 12, accuracy: 3 / 8 });
  expect(point.cases.filter(({ flips }) => flips)).toMatchObject([
    {
      runId: wobbly,
      answers: [
        { ...rated("low"), count: 3 },
        { ...rated("high"), count: 1 },
      ],
    },
  ]);
  await run("steady");
  expect(model.requests).toHaveLength(15);
  expect((await runtime.health()).skills[0].versions[0].agreement).toBe(11 / 12);
});

test("it tries another model or other criteria, which says nothing about health", async () => {
  const model = scriptedModel((request) =>
    rated(request.model === "newer" || request.system.includes("All high") ? "high" : "low"),
  );
  const runtime = testRuntime([rater()], { model });
  await runtime.runSkill("rater", { input: "x" });
  for (const trial of [{ model: "newer" }, { skill: "rater", step: "rate", criteria: "All high." }])
    expect(await runtime.evalDecisions(trial)).toMatchObject([{ accuracy: undefined, cases: [{ changed: true }] }]);
  expect((await runtime.health()).skills[0].versions[0].agreement).toBeUndefined();
  await expect(runtime.evalDecisions({ criteria: "All high." })).rejects.toThrow(/need a skill and a step/);
});

test("another version builds each question from the stored data, and no other step or service runs", async () => {
  const calls = [];
  const version = (number, criteria, usesServices = false) => {
    const steps = {
      fetch: ({ input }) => calls.push("fetch") && `${input}!`,
      rate: (context) => {
        if (usesServices) context.services.mail.send();
        return decide({ criteria, evidence: context.fetch, answer: SEVERITY });
      },
      send: () => calls.push("send"),
    };
    const skill = skillOf("mailer", steps, { version: number });
    decision()(skill, "rate");
    return skill;
  };
  const model = scriptedModel(() => rated("low"));
  const services = { mail: { send: () => calls.push("mail") } };
  const runtime = testRuntime([version("1", "Old."), version("2", "New."), version("3", "New.", true)], {
    model,
    services,
  });
  await runtime.runSkill("mailer", { input: "x", version: "1" });

  expect(await runtime.evalDecisions({ skill: "mailer", version: "2", times: 2 })).toMatchObject([
    { version: "2", agreement: 1 },
  ]);
  expect(model.requests.at(-1)).toMatchObject({
    system: expect.stringContaining("New."),
    messages: [{ text: expect.stringContaining("x!") }],
  });
  const [{ cases }] = await runtime.evalDecisions({ skill: "mailer", version: "3" });
  expect(cases[0].errors).toEqual([expect.stringContaining('"services"')]);
  expect(calls).toEqual(["fetch", "send"]);
  expect(await runtime.listRuns()).toHaveLength(1);
});

test("a correction is a case after its run is pruned, and gets only its own tenant's lessons", async () => {
  const clock = settableClock("2027-01-04");
  const model = scriptedModel(() => rated("low"));
  const runtime = testRuntime([rater()], { model, clock });
  for (const tenant of ["acme", "globex"]) {
    const { runId } = await runtime.runSkill("rater", { input: `of ${tenant}`, tenant });
    await runtime.correct(runId, "rate", { severity: "high" }, { lesson: `A rule by ${tenant}.` });
  }
  clock.advance("2d");
  await runtime.prune({ olderThan: "1d" });
  expect(await runtime.evalDecisions({ times: 1 })).toMatchObject([{ accuracy: 0, agreement: undefined }]);
  const tenantsIn = (request) =>
    JSON.stringify(request)
      .match(/acme|globex/g)
      .join();
  expect(model.requests.slice(2).map(tenantsIn).sort()).toEqual(["acme,acme", "globex,globex"]);
});

test("a failed sample is not a right answer, and missing credentials are an error", async () => {
  const store = join(tempDir(), "runs.db");
  const runtime = testRuntime([rater()], {
    store,
    model: scriptedModel([rated("low"), rated("high"), { fail: "refusal" }]),
  });
  await runtime.correct((await runtime.runSkill("rater", { input: "x" })).runId, "rate", { severity: "high" });
  expect(await runtime.evalDecisions({ times: 2 })).toMatchObject([
    { accuracy: 0.5, cases: [{ errors: [expect.any(String)] }] },
  ]);
  await expect(testRuntime([rater()], { store }).evalDecisions()).rejects.toMatchObject({
    code: "model_no_credentials",
  });
});
