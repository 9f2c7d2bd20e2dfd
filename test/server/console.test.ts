import fc from "fast-check";
import { ask, call, decide, decision, SkillError } from "skillwright";
import { scriptedModel, settableClock } from "skillwright/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { skillOf } from "../support/runtime.js";
import Triage from "../support/triage.js";
import { served } from "./support.js";

const runIdOf = ({ location }) => location.split("/").at(-1);

test("markup stays text in every field that a page shows", async () => {
  const marked = (field) => `"'></textarea></pre></title><x-mark ${field}>`;
  const choice = z.enum([marked("option"), "b"]);
  const child = skillOf("child", { fail: () => Promise.reject(new SkillError("bad", marked("error"))) });
  const steps = {
    note({ addRisk, note, attach }) {
      addRisk({ code: "c", severity: "high", message: marked("risk") });
      note({ done: marked("note") });
      return attach(`${marked("file")}.html`, marked("content"));
    },
    pick: () => decide({ criteria: marked("criteria"), evidence: marked("evidence"), answer: choice }),
    ask: () =>
      ask({ question: marked("question"), answer: z.object({ [marked("key")]: z.string().describe(marked("hint")) }) }),
    end: ({ input }) => (input.fail ? call("child", {}) : [{ [marked("column")]: marked("artifact") }]),
  };
  const input = z.object({
    text: z.string().default(marked("default")),
    fail: z.boolean().optional(),
    choice: choice.optional(),
  });
  const skill = skillOf("marked", steps, { description: marked("description"), category: marked("category"), input });
  decision()(skill, "pick");
  const model = scriptedModel(() => ({ answer: marked("option"), reason: marked("reason") }));
  const schedules = { daily: { cron: "0 9 * * *", timezone: "UTC", skill: marked("problem") } };
  const { runtime, page } = served([skill, child], {}, { model, schedules });

  const start = async (fail) =>
    (await runtime.runSkill("marked", { input: { text: marked("input"), fail }, tenant: marked("tenant") })).runId;
  const runs = [await start(false), await start(false), await start(true)];
  for (const runId of runs.slice(1))
    await runtime.answer(runId, { [marked("key")]: marked("answer") }, { by: marked("by") });
  await runtime.correct(runs[1], "pick", "b", { reason: marked("why"), lesson: marked("lesson") });

  const query = (field) => encodeURIComponent(marked(field));
  const paths = [
    "/",
    "/runs",
    `/runs?skill=${query("filter")}&tenant=${query("filter")}`,
    `/runs/${query("id")}`,
    "/skills",
    `/skills?q=${query("search")}`,
    "/skills/marked",
    "/skills/marked/health",
    "/schedules",
    "/schedules/daily",
  ];
  const pages = await Promise.all([
    ...[...paths, ...runs.map((id) => `/runs/${id}`)].map((path) => page(path)),
    page("/route", { request: marked("request") }),
    page("/skills/marked/run", { form: "run", "value/text": marked("typed"), "value/choice": "wrong" }),
  ]);
  const text = pages.map((each) => each.text).join("");
  expect(text).not.toMatch(/<x.mark/i);
  const shown = new Set([...text.matchAll(/&lt;x.mark (\w+)&gt;/g)].map((match) => match[1]));
  const fields =
    "answer artifact by category column criteria default description error evidence file filter hint id input key lesson note option problem question reason request risk search tenant typed why";
  expect([...shown].sort()).toEqual(fields.split(" "));
  for (const { headers } of pages) expect(headers.get("content-security-policy")).toContain("default-src 'none'");
});

test("a form gives typed input, and leaves out what is empty", async () => {
  const input = z.object({
    code: z.string(),
    file: z.string(),
    amount: z.number(),
    urgent: z.boolean(),
    level: z.literal([1, 2]),
    tags: z.array(z.enum(["a", "b", "c"])),
    sizes: z.array(z.number()),
    owner: z.string().nullable(),
    days: z.number().default(14),
    place: z.object({ city: z.string() }).optional(),
    names: z.record(z.string(), z.string()),
  });
  const { runtime, page } = served([skillOf("form", { keep: () => 1 }, { input })], { basePath: "/tools" });
  const typed = {
    code: "007\r\n1",
    file: "a b.csv\r\n",
    amount: "-1.5",
    urgent: "false",
    level: "2",
    tags: '"a"',
    sizes: "1\r\n\r\n2",
    days: "",
    "place/city": "",
    names: '{"a":"b"}',
  };
  const form = [
    ...Object.entries(typed).map(([name, value]) => [`value/${name}`, value]),
    ["value/tags", '"c"'],
    ["key", "k"],
  ];
  const sent = await page("/skills/form/run", form);
  expect(sent.location).toMatch(/^\/tools\/runs\//);
  expect((await runtime.getRun(runIdOf(sent))).input).toEqual({
    code: "007\n1",
    file: "a b.csv",
    amount: -1.5,
    urgent: false,
    level: 2,
    tags: ["a", "c"],
    sizes: [1, 2],
    owner: null,
    days: 14,
    names: { a: "b" },
  });
  expect((await page("/skills/form/run", form)).location).toBe(sent.location);
  expect((await page("/")).text).toContain('<base href="/tools/">');
  expect((await page("/assets/console.css")).headers.get("content-type")).toContain("text/css");
});

test("answers once, corrects a decision and withdraws its lesson", async () => {
  const { runtime, page } = served([Triage], {}, { model: scriptedModel(() => ({ answer: { severity: "high" } })) });
  const { runId, question } = await runtime.runSkill("ticket_triage", { input: { text: "Slow" } });
  const answer = (value) => page(`/runs/${runId}/answer`, { form: question.id, value });
  expect(await answer("7")).toMatchObject({ status: 400, text: expect.stringContaining("fit the question") });
  expect([(await answer("false")).status, (await answer("true")).status]).toEqual([303, 409]);
  expect((await runtime.waitFor(runId)).artifacts.page).toBe(false);

  expect((await page(`/runs/${runId}`)).text).toMatch(/value="&quot;high&quot;"\s+checked/);
  await page(`/runs/${runId}/correct`, { step: "rate", "value/answer/severity": '"low"', "value/reason": "Only slow" });
  expect(await runtime.listCorrections()).toMatchObject([
    { answer: { severity: "low" }, reason: "Only slow", by: "console" },
  ]);
  const { id } = await runtime.addLesson({ text: "Slowness is low.", runs: [runId] });
  await page(`/skills/ticket_triage/lessons/${id}/withdraw`, {});
  expect(await runtime.listLessons({ status: "withdrawn" })).toMatchObject([{ id }]);
});

test("a run shows its correction, however many came after it", async () => {
  const { runtime, page } = served([Triage], {}, { model: scriptedModel(() => ({ answer: { severity: "low" } })) });
  const corrected = async (text) => {
    const { runId } = await runtime.runSkill("ticket_triage", { input: { text } });
    await runtime.correct(runId, "rate", { severity: "high" }, { reason: `Because of ${text}`, lesson: false });
    return runId;
  };
  const first = await corrected("the first");
  await Promise.all(Array.from({ length: 1000 }, (_, index) => corrected(`ticket ${index}`)));
  expect((await page(`/runs/${first}`)).text).toContain("Because of the first");
});

test("shows missed slots, pauses and runs a schedule, and rolls a version back", async () => {
  const clock = settableClock("2027-01-04T08:00:00Z");
  const skills = ["1", "2"].map((version) => skillOf("job", { work: () => version }, { version }));
  const schedules = { daily: { cron: "0 9 * * *", timezone: "UTC", skill: "job" } };
  const { runtime, page } = served(skills, {}, { clock, schedules, rollouts: { job: { canary: "2", percent: 10 } } });
  await runtime.workOnce();
  clock.set("2027-01-06T09:01:00Z");
  await runtime.workOnce();
  expect((await page("/schedules")).text).toContain("2 of the last 3 slots did not run");
  await page("/schedules/daily/pause", {});
  expect((await runtime.schedules.get("daily")).paused).toBe(true);

  expect((await page("/skills/job")).text).toContain("10% of new runs");
  await page("/skills/job/rollout/back", {});
  expect(await runtime.listRollouts()).toMatchObject([{ state: "rolled_back" }]);
  const runId = runIdOf(await page("/schedules/daily/run", {}));
  await page(`/runs/${runId}/cancel`, {});
  expect((await runtime.getRun(runId)).status).toBe("cancelled");
});

test("any text typed into a text field arrives as that text", async () => {
  const { runtime, page } = served([skillOf("note", { keep: () => 1 }, { input: z.object({ text: z.string() }) })]);
  const texts = fc.oneof(fc.string({ unit: "grapheme" }), fc.json()).filter((text) => text.trim() !== "");
  const arrives = async (text) => {
    const { input } = await runtime.getRun(runIdOf(await page("/skills/note/run", { "value/text": text })));
    expect(input).toEqual({ text });
  };
  await fc.assert(fc.asyncProperty(texts, arrives), { seed: 9, numRuns: 100 });
});
