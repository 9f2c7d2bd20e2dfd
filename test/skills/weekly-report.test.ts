import { existsSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { basename, join } from "node:path";
import { scriptedModel, settableClock } from "skillwright/testing";
import { describe, expect, test } from "vitest";
import WeeklyReport from "../../dist/skills/weekly_report_generator/skill.js";
import { chatStandIn, smtpServer } from "../support/channels.js";
import { cli, tempDir, tempProject, writeFiles } from "../support/project.js";
import { testRuntime } from "../support/runtime.js";

const NAME = "weekly_report_generator";
const MONDAY = "2026-03-09T09:00:00Z";

const task = (number, fields = {}) => ({
  id: `A-${number}`,
  title: "Some work",
  status: "To Do",
  created: "2026-02-02T09:00Z",
  updated: "2026-03-08T20:00Z",
  ...fields,
});
const done = (number, resolved = "2026-03-04T09:00Z", fields = {}) =>
  task(number, { status: "Done", resolved, ...fields });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));
const codes = ({ risks }) => risks.map(({ code }) => code);

function setUp({ now = MONDAY, ...options } = {}) {
  const outDir = tempDir();
  const runtime = testRuntime([WeeklyReport], { clock: settableClock(now), ...options });
  const run = (source, input = {}, ctx = {}) =>
    runtime.runSkill(NAME, { input: { source, timezone: "UTC", outDir, ...input }, ...ctx });
  return { runtime, outDir, run };
}

async function report(source, input = {}, options = {}) {
  const result = await setUp(options).run(source, input);
  expect(result.error).toBeUndefined();
  const [html, markdown] = [result.artifacts.htmlFile, result.artifacts.markdownFile].map((file) =>
    readFileSync(file, "utf8"),
  );
  return { ...result, ...result.artifacts, html, markdown };
}

describe("the period", () => {
  test("S1: on Monday 2027-01-04 the report covers 2026-W53", async () => {
    const times = ["2026-12-27T23:59:59Z", "2026-12-28T00:00Z", "2027-01-03T23:59:59Z", "2027-01-04T00:00Z"];
    const { period, tickets } = await report(
      times.map((time, index) => done(index, time)),
      {},
      { now: "2027-01-04T09:05Z" },
    );
    expect(period).toEqual({ week: "2026-W53", firstDay: "2026-12-28", lastDay: "2027-01-03", timezone: "UTC" });
    expect(tickets.completed).toEqual(["A-1", "A-2"]);
  });

  test("S2: 2026-03-08T16:30Z is in W11 in Shanghai, not W10", async () => {
    const completedIn = async (week, timezone) =>
      (await report([done(1, "2026-03-08T16:30Z")], { week, timezone }, { now: "2026-04-01" })).totals.completed;
    expect(await completedIn("2026-W10", "Asia/Shanghai")).toBe(0);
    expect(await completedIn("2026-W11", "Asia/Shanghai")).toBe(1);
    expect(await completedIn("2026-W10", "UTC")).toBe(1);
  });

  test("S6: a late scheduled run covers its slot's week, in the schedule's zone", async () => {
    const trigger = { kind: "schedule", slot: "2026-03-08T17:00:00Z", timezone: "Asia/Shanghai" };
    const { artifacts } = await setUp({ now: "2026-03-31" }).run([done(1)], { timezone: undefined }, { trigger });
    expect(artifacts.period).toMatchObject({ week: "2026-W10", timezone: "Asia/Shanghai" });
  });

  test("the week's first day can be set, and a week can be named by a day", async () => {
    const sunday = { week: "2026-W10", firstDay: "2026-03-01", lastDay: "2026-03-07" };
    for (const week of [undefined, "2026-W10", "2026-03-01", "2026-03-07"]) {
      expect((await report([done(1)], { week, weekStart: "sunday" })).period).toMatchObject(sunday);
    }
  });

  test.each([{ week: "2025-W53" }, { week: "10" }, { timezone: "Mars/Base" }, { weak: "2026-W10" }])(
    "%j is refused",
    async (input) => {
      await expect(setUp().run([done(1)], input)).rejects.toThrow(Object.keys(input)[0]);
    },
  );
});

describe("the figures", () => {
  test("S9: cancelled is never completed, and a task that was closed twice counts once", async () => {
    const { totals, byStatus, tickets, markdown } = await report([
      done(1),
      task(2, { status: "Cancelled", resolved: "2026-03-04T09:00Z" }),
      done(3, "2026-03-04T09:00Z", { resolution: "Won't Do" }),
      done(4, "2026-03-02T09:00Z", { updated: "2026-03-02T09:00Z" }),
      task(4, { status: "Reopened", updated: "2026-03-03T09:00Z" }),
      done(4, "2026-03-05T09:00Z", { updated: "2026-03-05T09:00Z" }),
    ]);
    expect(totals).toMatchObject({ records: 4, completed: 2, cancelled: 2 });
    expect(byStatus).toEqual({ todo: 0, in_progress: 0, blocked: 0, done: 2, cancelled: 2, unknown: 0 });
    expect(tickets).toMatchObject({ completed: ["A-1", "A-4"], cancelled: ["A-2", "A-3"] });
    expect(markdown).toMatch(/## Shipped \(2\)\n\n- A-4.*\n- A-1.*\n\n### Cancelled \(2\)/);
  });

  test("exceptions, what is due, the backlog, the median and the load", async () => {
    const { tickets, totals, attention, trend, verdict } = await report([
      task(1, { status: "Blocked", assignee: "dev-1" }),
      task(2, { due: "2026-03-08", assignee: "dev-1; dev-2" }),
      task(3, { priority: "Highest", created: "2026-03-06T00:00Z" }),
      task(4, { status: "In Progress", updated: "2026-02-23T00:00Z" }),
      task(5, { status: "In Progress", updated: "2026-02-23T00:01Z", due: "2026-03-09" }),
      task(6, { updated: "2026-02-02T09:00Z", due: "2026-03-16" }),
      done(7, "2026-03-04T09:00Z", { created: "2026-03-02T09:00Z", assignee: "dev-2" }),
      done(8, "2026-03-04T09:00Z", { created: "2026-02-27T09:00Z" }),
      done(9, "2026-03-09T08:00Z", { due: "2026-03-01" }),
      task(10, { status: "Blocked", created: "2026-03-09T08:00Z" }),
    ]);
    expect(tickets).toMatchObject({
      blocked: ["A-1"],
      overdue: ["A-2"],
      urgentUnassigned: ["A-3"],
      stale: ["A-4"],
      dueNext: ["A-5"],
    });
    expect(totals).toMatchObject({ created: 2, completed: 2, backlog: 7, backlogChange: 0, medianDays: 3.5 });
    expect(attention.map(({ id, severity, age }) => `${id} ${severity} ${age}`)).toEqual([
      "A-3 high 3 days",
      "A-2 medium 34 days",
      "A-1 medium 34 days",
      "A-4 low 34 days",
    ]);
    expect(tickets.byPerson).toContainEqual({ person: "dev-2", open: ["A-2"], completed: ["A-7"] });
    expect(trend.map(({ created }) => created)).toEqual([0, 0, 0, 6, 0, 0, 1, 2]);
    expect(verdict).toBe("at_risk");
  });

  test("S13: an export that ends before the week does is called stale", async () => {
    const endingAt = (updated) => report([task(1, { updated })]);
    const midweek = await endingAt("2026-03-04T12:00Z");
    expect(midweek.risks).toMatchObject([
      {
        code: "stale_data",
        severity: "medium",
        message: expect.stringMatching(/stale.*2026-03-04.*set `week` to 2026-03-04/),
      },
    ]);
    expect(midweek.html).toMatch(/class="warning">The data looks stale/);
    expect(await endingAt("2026-02-20T12:00Z")).toMatchObject({ verdict: "no_data", risks: [{ severity: "high" }] });
    expect((await endingAt("2026-03-06T17:00Z")).risks).toMatchObject([{ code: "stale_data", severity: "low" }]);
    expect(await endingAt("2026-03-09T08:00Z")).toMatchObject({ verdict: "on_track", risks: [] });
  });

  test("completions with no date are never shown as 0 completed", async () => {
    const result = await report([task(1, { status: "Done" })]);
    expect(result.totals).toMatchObject({ completed: 0, undated: 1 });
    expect(codes(result)).toEqual(["undated_completions"]);
    expect(result.markdown).toContain("| **–** (not in the data) |");
    expect(result.headline).not.toContain("completed");
  });

  test("no tasks, no dates and a file over the limit make no report", async () => {
    const { run, outDir } = setUp();
    const dir = tempDir();
    writeFiles(dir, { "big.csv": "Key,Status\n" });
    truncateSync(join(dir, "big.csv"), 257 * 2 ** 20);
    expect((await run([])).error.code).toBe("no_tasks");
    expect((await run([{ id: 1, status: "Done" }])).error.code).toBe("no_dates");
    expect((await run(join(dir, "big.csv"))).error).toMatchObject({
      code: "table_too_large",
      message: expect.stringContaining("256 MB"),
    });
    expect(readdirSync(outDir)).toEqual([]);
  });
});

describe("the model", () => {
  // 7 completed. A-8 is blocked, and has been open for 9 days.
  const week = [
    ...many(7, done),
    task(8, { title: "2FA fails on v3", status: "Blocked", created: "2026-02-27T12:00Z" }),
  ];
  const saying = (summary, note = "Customers cannot sign in.", ticket = "A-8") =>
    report(week, {}, { model: scriptedModel([{ answer: { summary, grades: [{ ticket, severity: "high", note }] } }]) });

  test.each([
    "The team completed 7 tasks, and A-8 is blocked.",
    "Seven were finished, up from 0. The 2FA fault on v3 has been open for 9 days.",
    "7 completed, 0 created and 1 blocked.",
    "本周完成 7 项，A-8 已创建 9 天。",
  ])("true words are kept: %s", async (summary) => {
    const result = await saying(summary);
    expect(result).toMatchObject({
      summary,
      risks: [],
      attention: [{ severity: "high", note: "Customers cannot sign in." }],
    });
    expect(result.markdown).toContain("A model wrote the summary");
  });

  test.each([
    ["The team completed 9 tasks."],
    ["9 completed, a good week."],
    ["Completed: 1."],
    ["Nine tasks were finished."],
    ["本周完成九项任务。"],
    ["The team completed 1 task."],
    ["Output rose by 7%."],
    ["A-99 is blocked."],
    ["A-80 is blocked."],
    ["See https://example.com"],
    ["Fine.", "Blocked for 30 days."],
    ["Fine.", "Waits on #12."],
    ["Fine.", "Urgent.", "B-1"],
  ])("S12: prose is rejected: %s %s", async (...words) => {
    const result = await saying(...words);
    expect(codes(result)).toEqual(["prose_rejected"]);
    expect(result).toMatchObject({
      summary: null,
      totals: { completed: 7 },
      attention: [{ severity: "medium", note: null }],
    });
    expect(result.html + result.markdown).not.toContain(words[0]);
    expect(result.markdown).toContain("No model wrote any of this report.");
  });

  test("with no model the rules grade, and both the run and the report say so", async () => {
    const result = await report(week);
    expect(codes(result)).toEqual(["decision_fallback"]);
    expect(result.html).toContain("No model wrote any of this report.");
  });

  test.each(["Plain words ", "汉字标题", "𠮷\u{1F9EA}", '"\\\u0001<'])(
    "the prompt stays under 4,000 tokens with 3,000 exceptions titled %j",
    async (text) => {
      const model = scriptedModel([{ fail: "unavailable" }]);
      const worst = {
        title: text.repeat(300),
        status: "Blocked",
        priority: "Highest",
        due: "2020-01-01",
        created: "2019-01-01",
      };
      await report(
        many(3000, (number) => task(number, { ...worst, id: `${number}${text.repeat(20)}` })),
        {},
        { model },
      );
      const [{ system, messages, schema }] = model.requests;
      const prompt = JSON.stringify(schema) + system + messages[0].text;
      // Two ASCII characters a token, and a token for every other byte, is worse than any tokeniser does.
      const ascii = prompt.replace(/[^ -~]/g, "").length;
      expect(ascii / 2 + Buffer.byteLength(prompt) - ascii).toBeLessThan(4000);
    },
  );
});

describe("the files", () => {
  test("S11: titles stay text in HTML and Markdown, and -3 stays a number", async () => {
    const titles = ["We've <b> & <!channel>", "[a](b) | c", "=1+1", "@all {{ 7 }} *x*\n# y"];
    const open = titles.map((title, index) =>
      task(index, { title, status: "Blocked", url: 'https://example.com/a)"<b>' }),
    );
    const { html, markdown } = await report([...open, ...many(3, (number) => done(number + 10))]);
    expect(html).toContain("We&#39;ve &lt;b&gt; &amp; &lt;!channel&gt;");
    expect(html).toContain('href="https://example.com/a)&#34;&lt;b&gt;"');
    expect(markdown).toContain("[A-0](https://example.com/a%29%22%3cb%3e) We've &lt;b&gt; &amp; &lt;!channel&gt; |");
    expect(markdown).toContain(" \\[a\\](b) \\| c |");
    expect(markdown).toContain(" @\u2060all {{ 7 }} \\*x\\* # y |");
    for (const text of [html, markdown]) expect(text).toMatch(/ =1\+1\s/);
    for (const text of [html, markdown]) expect(text).toMatch(/[>(]-3 on the week before/);
    expect(html).not.toMatch(/<script|<link|<img|url\(/);
  });

  test("no file is written over: the same report keeps its name, and another gets the next", async () => {
    const { run, outDir } = setUp();
    writeFiles(outDir, { "weekly-report-2026-W10.md": "My notes" });
    const nameOf = async (source) => basename((await run(source)).artifacts.htmlFile);
    expect([await nameOf([done(1)]), await nameOf([done(1)]), await nameOf([done(2)])]).toEqual(
      ["2", "2", "3"].map((n) => `weekly-report-2026-W10-${n}.html`),
    );
    expect(readFileSync(join(outDir, "weekly-report-2026-W10.md"), "utf8")).toBe("My notes");
    expect(readdirSync(outDir)).toHaveLength(5);
  });

  test("a user's template is escaped too, and its mistakes are named", async () => {
    const dir = tempDir();
    writeFiles(dir, {
      good: "{{ totals.completed }} {{ shipped.rows[0].title }}",
      typo: "\n{{ totls }}",
      include: '{% include "good" %}',
    });
    const source = [done(1, undefined, { title: "<b>" })];
    expect((await report(source, { templates: { html: join(dir, "good") } })).html).toBe("1 &lt;b&gt;");
    const failure = async (name) => (await setUp().run(source, { templates: { markdown: join(dir, name) } })).error;
    expect(await failure("typo")).toMatchObject({
      code: "invalid_template",
      message: expect.stringMatching(/totls.*line:2/),
    });
    for (const name of ["include", "missing"]) expect((await failure(name)).code).toBe("invalid_template");
  });

  test("a confined run reads and writes only where it may, and keeps its report", async () => {
    const { run, outDir } = setUp({ store: join(tempDir(), "runs.db") });
    const outside = join(tempDir(), "x");
    for (const [source, input] of [
      [outside, {}],
      [[done(1)], { outDir: outside }],
      [[done(1)], { templates: { html: outside } }],
    ]) {
      expect((await run(source, input, { folders: [outDir] })).error.code).toBe("path_not_allowed");
    }
    const { artifacts } = await run("sample", { outDir: undefined }, { folders: [] });
    expect(existsSync(artifacts.htmlFile)).toBe(true);
    const { question } = await run("sample", { approval: true }, { folders: [outDir] });
    expect(question.text).toMatch(/^Approve .* created\.$/);
  });

  test("the sample makes a report from the command line, in Chinese too, with no key", async () => {
    const dir = tempProject();
    const { stdout } = await cli(dir, ["run", NAME, "--source", "sample", "--language", "zh", "--json"], {
      TZ: "Pacific/Kiritimati",
    });
    expect(JSON.parse(stdout).artifacts).toMatchObject({ verdict: "at_risk", totals: { completed: 9, attention: 5 } });
    expect(readFileSync(join(dir, "reports/weekly-report-2026-W10.html"), "utf8")).toMatch(/需要关注[\s\S]*<svg/);
  });
});

describe("approval and delivery", () => {
  async function withChannels() {
    const [chat, smtp] = [await chatStandIn("slack"), await smtpServer()];
    return { chat, smtp, ...setUp({ services: { channels: { chat: chat.settings, mail: smtp.settings } } }) };
  }

  test("nothing is sent unless the input names a channel, and a misspelt one fails first", async () => {
    const { run, chat, smtp } = await withChannels();
    expect((await run([done(1)])).artifacts.deliveries).toEqual([]);
    expect((await run([done(1)], { channels: ["chat", "mial"] })).error.step).toBe("fetch_task_records");
    expect([chat.messages, smtp.mails]).toEqual([[], []]);
  });

  test.each([true, false])("the report waits for approval, and is sent only on yes (%s)", async (answer) => {
    const { run, runtime, chat, outDir } = await withChannels();
    const { runId, question } = await run([done(1)], { approval: true, channels: ["chat"] });
    expect(question.text).toContain(join(outDir, "weekly-report-2026-W10.html"));
    expect(chat.messages).toEqual([]);
    expect(await runtime.answer(runId, answer)).toMatchObject({ status: "success", artifacts: { approved: answer } });
    expect(chat.messages).toHaveLength(Number(answer));
  });

  test("S7: after chat succeeds and mail fails, a retry sends only the mail", async () => {
    const { run, runtime, chat, smtp, outDir } = await withChannels();
    for (const address of [smtp.settings.to].flat()) smtp.refused.add(address);
    const { runId, error } = await run([done(1)], { channels: ["chat", "mail"] });
    expect([error.code, chat.messages.length, smtp.mails.length]).toEqual(["delivery_failed", 1, 0]);
    smtp.refused.clear();
    const { artifacts } = await runtime.retry(runId);
    expect(artifacts.deliveries.map(({ status }) => status)).toEqual(["sent", "sent"]);
    expect([chat.messages.length, smtp.mails.length, readdirSync(outDir).length]).toEqual([1, 1, 2]);
  });

  test.each(["slack", "feishu", "dingtalk", "wecom"])(
    "S10: 200 overdue tasks fit %s, with the true total and what was left out",
    async (type) => {
      const chat = await chatStandIn(type);
      const overdue = many(200, (number) =>
        task(number, { title: `<!channel> ${"很长的标题".repeat(30)}`, due: "2026-03-01" }),
      );
      const { deliveries } = await report(
        overdue,
        { channels: ["chat"] },
        { services: { channels: { chat: chat.settings } } },
      );
      const text = JSON.stringify(chat.messages);
      const shown = new Set(text.match(/(?<=A\\*-)\d+/g)).size;
      expect(deliveries).toMatchObject([{ status: "sent", leftOut: 200 - shown }]);
      expect(text).toContain("200 overdue");
      expect(text).toContain(`${200 - shown} more not shown`);
    },
  );
});
