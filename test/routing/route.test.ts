import { scriptedModel } from "skillwright/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { cliJson, skillFile, skillMd } from "../catalog/skills.js";
import { tempDir, tempProject } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";
import { choosing, dispatch, fillers, monthly, weekly, wordFor } from "./skills.js";

const skills = [weekly, monthly, dispatch];
const names = (route) => route.candidates.map(({ name }) => name);

describe("routeSkill", () => {
  test("the model chooses among the shortlist's descriptions and boundaries, with the request as data", async () => {
    const model = choosing("weekly_report");
    const route = await testRuntime([...skills, ...fillers(100)], { model }).routeSkill("weekly report of records");
    expect(route).toMatchObject({ skill: "weekly_report", confidence: 0.9, reason: "It fits.", stage: "model" });
    expect(route.candidates).toHaveLength(10);
    const [{ system, messages }] = model.requests;
    expect(system).toContain(
      "weekly_report: Writes the weekly report from a tracker's export. Not for: monthly reports; 月报",
    );
    expect(system.match(/^\w+_\w+: /gm)).toHaveLength(10);
    expect(system).not.toContain("report of records");
    expect(messages[0].text).toContain("report of records");
  });

  test("it can answer none, and can't choose outside the shortlist", async () => {
    const none = await testRuntime(skills, { model: choosing(null) }).runRequest("the weekly report is dull");
    expect(none).toMatchObject({ status: "no_skill", route: { skill: null, stage: "model" } });
    expect((await testRuntime(skills, { model: choosing("made_up") }).routeSkill("report")).skill).toBeNull();
  });

  test("a small catalog skips the cut, so a request in another language is found", async () => {
    const route = await testRuntime(skills, { model: choosing("dispatch") }).routeSkill("Кому отдать заявку?");
    expect(route.skill).toBe("dispatch");
    expect(route.candidates).toHaveLength(3);
  });

  test("in a large one an embedder finds it, and an embedder that fails leaves the words", async () => {
    const batches: number[] = [];
    let down = true;
    const embedder = async (texts) => {
      if (down) throw new Error("down");
      batches.push(texts.length);
      return texts.map((text) => (/Assigns|заявку/.test(text) ? [2, 0] : [0.1, 1]));
    };
    const runtime = testRuntime([...fillers(100), dispatch], { embedder });
    expect(names(await runtime.routeSkill(wordFor(7)))[0]).toBe("filler_7");
    expect(names(await runtime.routeSkill("Кому отдать заявку?"))).toEqual([]);
    down = false;
    expect(names(await runtime.routeSkill("Кому отдать заявку?"))[0]).toBe("dispatch");
    expect(names(await runtime.routeSkill(`заявку ${wordFor(77)}`))).toEqual(
      expect.arrayContaining(["dispatch", "filler_77"]),
    );
    expect(batches.reduce((sum, size) => sum + size)).toBe(101 + 2);
  });

  test("K7: each of 500 SKILL.md folders is listed and reaches the model", async () => {
    const folders = fillers(500).map(({ description }, at) => [
      `skills/s${at}/SKILL.md`,
      skillMd(`s${at}`, description),
    ]);
    const runtime = testRuntime(undefined, { projectDir: tempProject(Object.fromEntries(folders)) });
    expect((await runtime.listSkills()).filter(({ bundled }) => !bundled)).toHaveLength(500);
    for (let at = 0; at < 500; at++) expect(names(await runtime.routeSkill(wordFor(at)))).toContain(`s${at}`);
  });

  test("a skill that only a person may choose is no candidate", async () => {
    const projectDir = tempProject({
      "skills/deploy/SKILL.md": skillMd("deploy", "Deploys.", "disable-model-invocation: true\n"),
    });
    expect(names(await testRuntime(undefined, { projectDir }).routeSkill("deploy"))).not.toContain("deploy");
  });

  test.each(["", "  ", undefined, "a".repeat(100_001)])(
    "a request that is no request is refused (%#)",
    async (request) => {
      await expect(testRuntime(skills).routeSkill(request)).rejects.toMatchObject({ code: "invalid_input" });
    },
  );
});

describe("with no model", () => {
  test.each([
    ["写月报", "monthly_report"],
    ["don't send the weekly report, assign this ticket", "dispatch"],
    ["不要写周报，帮我派单", "dispatch"],
    ["don't forget the weekly report", "weekly_report"],
  ])("K9: %s only suggests %s, and nothing runs", async (request, skill) => {
    const runtime = testRuntime(skills);
    expect(await runtime.runRequest(request)).toMatchObject({
      status: "need_confirmation",
      skill,
      route: { skill: null },
    });
    expect(await runtime.listRuns()).toEqual([]);
  });

  test.each(["写月报", "write the monthly report", "what is the capital of Peru?"])(
    "%s suggests no weekly report",
    async (request) => {
      expect((await testRuntime([weekly, dispatch]).runRequest(request)).status).toBe("no_skill");
    },
  );

  test("one word of a notFor turns no request away", async () => {
    const runtime = testRuntime([{ ...dispatch, notFor: ["closing a sprint"] }]);
    expect((await runtime.routeSkill("assign this ticket before closing time")).suggestion).toBe("dispatch");
    expect((await runtime.routeSkill("assign this ticket and close the sprint")).suggestion).toBeUndefined();
  });

  test("a person confirms, gives what is missing, and the skill runs", async () => {
    const runtime = testRuntime(skills);
    const pending = await runtime.runRequest("帮我写一下周报");
    expect((await runtime.answerRequest(pending, false)).status).toBe("no_skill");
    await expect(runtime.answerRequest(pending, "no")).rejects.toMatchObject({ code: "invalid_answer" });
    const asked = await runtime.answerRequest(JSON.parse(JSON.stringify(pending)), true);
    expect(asked.question).toMatchObject({ text: "weekly_report needs source.", schema: { required: ["source"] } });
    const again = await runtime.answerRequest(asked, { source: 1 });
    expect(again.question.text).toMatch(/source: .*expected string/);
    expect((await runtime.answerRequest(again, { source: "a.csv" })).artifacts.work).toEqual({
      source: "a.csv",
      weeks: 1,
    });
  });

  test("the command line runs nothing unasked", async () => {
    const dir = tempProject({ "skills/zebra/skill.js": skillFile("zebra") });
    expect(await cliJson(dir, "route", "zebra", "--run")).toMatchObject({
      code: 3,
      json: { status: "need_confirmation" },
    });
    expect((await cliJson(dir, "runs")).json).toEqual([]);
  });
});

describe("runRequest", () => {
  test("it routes, fills and runs, and the route is in the report", async () => {
    const runtime = testRuntime(skills, { model: choosing("weekly_report", { source: "2023", weeks: "2" }) });
    const result = await runtime.runRequest("two weekly reports from 2023", { tenant: "a" });
    expect(result).toMatchObject({ status: "success", artifacts: { work: { source: "2023", weeks: 2 } } });
    expect((await runtime.getRun(result.runId)).trigger).toMatchObject({
      kind: "route",
      detail: { request: "two weekly reports from 2023", route: { skill: "weekly_report", reason: "It fits." } },
    });
  });

  test("K9: the model's choice runs, not the best match by words", async () => {
    const runtime = testRuntime(skills, { model: choosing("dispatch") });
    await runtime.runRequest("don't send the weekly report, assign this ticket");
    expect(await runtime.listRuns()).toMatchObject([{ skill: "dispatch" }]);
  });

  test("an unsure choice is put to a person", async () => {
    const runtime = testRuntime(skills, { model: choosing("dispatch", {}, 0.5) });
    expect((await runtime.runRequest("this ticket")).status).toBe("need_confirmation");
  });

  test("the caller's fields stay, and a value that the model got wrong is asked for", async () => {
    const runtime = testRuntime(skills, { model: choosing("weekly_report", { weeks: '"some"' }) });
    const asked = await runtime.runRequest("weekly report", { input: { source: "a.csv" } });
    expect(asked).toMatchObject({ status: "need_input", input: { source: "a.csv" } });
    expect(Object.keys(asked.question.schema.properties)).toEqual(["weeks"]);
  });

  test("an input that is no object is filled too", async () => {
    const shout = skillOf("shout", { work: ({ input }) => input }, { input: z.array(z.string()) });
    const runtime = testRuntime([shout], { model: choosing("shout", { input: '["a"]' }) });
    expect((await runtime.runRequest("shout a")).artifacts).toEqual({ work: ["a"] });
  });

  test("a path that the model filled stays within the allowed folders", async () => {
    const dir = tempDir();
    const reader = skillOf(
      "read",
      { work: ({ input, resolvePath }) => resolvePath(input.path) },
      { input: z.object({ path: z.string() }) },
    );
    const runtime = testRuntime([reader], { model: choosing("read", { path: JSON.stringify(`${dir}/a`) }) });
    expect((await runtime.runRequest("read it")).error.code).toBe("path_not_allowed");
    expect((await runtime.runRequest("read it", { folders: [dir] })).status).toBe("success");
  });

  test("a secret in the request reaches neither the model nor the store", async () => {
    const token = "tok-5f1c9a7e3b2d4c68";
    const model = choosing("dispatch");
    const runtime = testRuntime(skills, { model, services: { tracker: { token } } });
    const { runId } = await runtime.runRequest(`assign it with ${token} and key-0a1b2c3d4e5f6a7b`, {
      services: { apiKey: "key-0a1b2c3d4e5f6a7b" },
    });
    expect(JSON.stringify([model.requests, await runtime.getRun(runId)])).not.toMatch(/tok-5f|key-0a/);
  });
});

describe("trigger tests", () => {
  const cases = {
    weekly_report: [
      { input: "the weekly report, please", expect: "Weekly-Report " },
      { input: "写周报", expect: true },
      { query: "make a weekly report", should_trigger: true },
      { query: "tell me a joke", should_trigger: false },
      { input: "写月报", expect: "monthly_report" },
    ],
  };

  test("with no model they count suggestions, and say so", async () => {
    expect(await testRuntime(skills).evalTriggers({ cases })).toMatchObject({
      stage: "shortlist",
      passed: true,
      skills: [{ positives: 3, negatives: 2, triggerRate: 1, falseTriggerRate: 0 }],
    });
    await expect(testRuntime(skills).evalTriggers({ cases, stage: "model" })).rejects.toMatchObject({
      code: "model_no_credentials",
    });
  });

  test("K8: a router that never fires fails, though every negative case passed", async () => {
    const runtime = testRuntime(skills, { model: choosing(null) });
    expect(await runtime.evalTriggers({ cases })).toMatchObject({
      stage: "model",
      passed: false,
      skills: [{ triggerRate: 0, falseTriggerRate: 0 }],
    });
    expect((await runtime.evalTriggers({ cases: { dispatch: [{ input: "a joke", expect: null }] } })).passed).toBe(
      false,
    );
    expect((await runtime.evalTriggers()).passed).toBe(false);
  });

  test("one that always fires fails too, and the confused pair is named", async () => {
    expect(await testRuntime(skills, { model: choosing("weekly_report") }).evalTriggers({ cases })).toMatchObject({
      passed: false,
      skills: [{ triggerRate: 1, falseTriggerRate: 1 }],
      confusions: [{ expected: "monthly_report", got: "weekly_report", count: 1 }],
    });
  });

  test("an outage is an error, not a result", async () => {
    const runtime = testRuntime(skills, { model: scriptedModel(() => ({ fail: "unavailable" })) });
    await expect(runtime.evalTriggers({ cases })).rejects.toMatchObject({ code: "model_unavailable" });
  });

  test("a test request is never indexed, even if it is also an example", async () => {
    const runtime = testRuntime([{ ...dispatch, examples: ["Zebras everywhere!"] }, weekly]);
    expect((await runtime.routeSkill("zebras everywhere")).suggestion).toBe("dispatch");
    expect(
      (await runtime.evalTriggers({ cases: { dispatch: [{ input: "zebras everywhere", expect: true }] } })).passed,
    ).toBe(false);
  });

  test("they work for a skill that has only metadata, and a bad file is named", async () => {
    const draft = 'export default class { name = "refund"; description = "Refunds an order."; }';
    const projectWith = (text) => tempProject({ "skills/refund/skill.js": draft, "skills/refund/triggers.json": text });
    const dir = projectWith('\uFEFF[{ "query": "refund my order", "should_trigger": true }]');
    expect(await cliJson(dir, "eval", "triggers")).toMatchObject({ code: 0, json: { skills: [{ skill: "refund" }] } });
    expect((await cliJson(dir, "run", "refund")).json.error.message).toContain("only its metadata");
    expect((await cliJson(projectWith('[{ "input": "a joke", "expect": true }]'), "eval", "triggers")).code).toBe(1);
    expect((await cliJson(projectWith('[{ "input": "a" }]'), "eval", "triggers")).stderr).toMatch(
      /triggers.json, case 1: expect/,
    );
  });
});

test("a request for a SKILL.md folder becomes its task, word for word", async () => {
  const projectDir = tempProject({ "skills/zebra/SKILL.md": skillMd("zebra") });
  const runtime = testRuntime(undefined, { projectDir });
  const { runId } = await runtime.answerRequest(await runtime.runRequest("count each zebra"), true);
  expect((await runtime.getRun(runId)).input).toMatchObject({ task: "count each zebra" });
});
