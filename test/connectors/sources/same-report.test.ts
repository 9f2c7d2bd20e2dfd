import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { DateTime } from "luxon";
import { WeeklyReportGenerator } from "skillwright/skills";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../../support/project.js";
import { testRuntime } from "../../support/runtime.js";
import { JIRA_STATUSES, LINEAR_STATES, TRACKER_TYPES, trackerStandIn } from "../../support/trackers.js";

const csv = (rows) => stringify(rows, { header: true });
const jiraTime = (time) =>
  time && DateTime.fromISO(time, { zone: "Asia/Shanghai", locale: "en" }).toFormat("dd/MMM/yy h:mm a");

const jiraExport = (tasks) =>
  csv(
    tasks.map((task) => ({
      Summary: task.title,
      "Issue key": `OPS-${task.number}`,
      "Issue id": 9000 + task.number,
      "Issue Type": "Task",
      Status: JIRA_STATUSES[task.state].status,
      Priority: "High",
      Resolution: JIRA_STATUSES[task.state].resolution,
      Assignee: task.person?.name,
      Created: jiraTime(task.created),
      Updated: jiraTime(task.updated),
      Resolved: jiraTime(task.finished),
      "Due date": jiraTime(task.due),
      "Custom field (Flagged)": task.blocked ? "Impediment" : "",
      "Status Category": task.finished ? "Done" : "To Do",
    })),
  );

/** Each tracker's own export: the gh command's JSON, and Jira's and Linear's CSV. */
const EXPORTS = {
  github: (tasks) =>
    JSON.stringify(
      tasks.map((task) => ({
        number: task.number,
        title: task.title,
        state: task.finished ? "CLOSED" : "OPEN",
        stateReason: { done: "COMPLETED", cancelled: "NOT_PLANNED", todo: "" }[task.state],
        assignees: task.person ? [{ login: task.person.name }] : [],
        labels: task.blocked ? [{ name: "blocked" }] : [],
        milestone: task.due ? { dueOn: `${task.due}T08:00:00Z` } : null,
        url: `https://github.example/acme/app/issues/${task.number}`,
        createdAt: task.created,
        updatedAt: task.updated,
        closedAt: task.finished ?? null,
      })),
    ),
  jira: jiraExport,
  "jira-data-center": jiraExport,
  linear: (tasks) =>
    csv(
      tasks.map((task) => ({
        ID: `OPS-${task.number}`,
        Title: task.title,
        Status: LINEAR_STATES[task.state].name,
        Priority: "High",
        Assignee: task.person?.name,
        Labels: task.blocked ? "blocked" : "",
        Created: task.created,
        Updated: task.updated,
        Started: "",
        Completed: task.state === "done" ? task.finished : "",
        Canceled: task.state === "cancelled" ? task.finished : "",
        "Due Date": task.due,
      })),
    ),
};

function reporter(tracker) {
  const runtime = testRuntime([WeeklyReportGenerator], { services: { sources: { "the-team": tracker.settings } } });
  return (input) =>
    runtime.runSkill("weekly_report_generator", {
      input: { week: "2026-W10", timezone: "Asia/Shanghai", outDir: tempDir(), ...input },
    });
}

test.each(TRACKER_TYPES)("%s: the same tasks give the same report from the API and from an export", async (type) => {
  const [tracker, dir] = [await trackerStandIn(type), tempDir()];
  const name = type === "github" ? "export.json" : "export.csv";
  writeFiles(dir, { [name]: EXPORTS[type](tracker.tasks) });
  const link = type === "linear" ? "https://linear.example/acme/issue/{id}" : `${tracker.url}/browse/{id}`;
  const report = async (input) => {
    const { artifacts, risks } = await reporter(tracker)(input);
    const { htmlFile, markdownFile, ...figures } = artifacts;
    const pages = [htmlFile, markdownFile].map((file) => readFileSync(file, "utf8").replaceAll(name, "the-team"));
    return { figures, risks, pages };
  };
  const live = await report({ source: "live:the-team" });
  expect(live).toEqual(await report({ source: join(dir, name), link }));
  expect(live.figures.byStatus).toMatchObject({ done: 18, cancelled: 9, blocked: 6, todo: 12 });
  expect(live.figures.totals.completed).toBeGreaterThan(0);
});

test("S8: an expired token gives no report, and a week that really was quiet gives one", async () => {
  const tracker = await trackerStandIn("jira");
  const quiet = await reporter(tracker)({ source: "live:the-team", week: "2026-W14" });
  expect(quiet.artifacts.totals.completed).toBe(0);
  expect(quiet.artifacts.verdict).not.toBe("no_data");
  expect(quiet.risks.map(({ code }) => code)).not.toContain("stale_data");

  tracker.token = "renewed";
  const { status, error } = await reporter(tracker)({ source: "live:the-team" });
  expect([status, error.message]).toEqual(["failed", expect.stringContaining("did not accept the token")]);
});
