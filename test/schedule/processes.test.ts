import { join } from "node:path";
import { expect, test } from "vitest";
import { chatStandIn, SIGNING_SECRET } from "../support/channels.js";
import { eventually, startNode } from "../support/processes.js";
import { CLI, cli, tempProject } from "../support/project.js";

const SKILL = `
import { deliver } from "skillwright/connectors";
import { z } from "zod";
export default class Report {
  name = "report";
  description = "Use to send a report.";
  input = z.object({ fail: z.boolean().optional() });
  procedure = ["send"];
  send(step) {
    if (step.input.fail) throw new Error("The tracker is down");
    return deliver(step, ["team"], { title: step.run.trigger.slot });
  }
}`;
const WORKER = `
import { createRuntime } from "skillwright";
import Report from "./skills/report/skill.js";
await createRuntime({ skills: [Report], projectDir: ".", lease: "2s" }).startWorker();`;

async function project(entry) {
  const [team, ops] = [await chatStandIn("webhook"), await chatStandIn("dingtalk")];
  const dir = tempProject({
    "skills/report/skill.js": SKILL,
    "worker.js": WORKER,
    "index/schedules.yaml": `timezone: Asia/Shanghai\nschedules:\n  weekly: { skill: report, ${entry} }\n`,
    "index/channels.yaml": `channels:
      team: { type: webhook, url: "\${TEAM_URL}", secret: "\${SIGNING}", deduplicates: true }
      ops: { type: dingtalk, url: "\${OPS_URL}", secret: "\${SIGNING}" }`,
  });
  return { dir, team, ops, env: { TEAM_URL: team.url, OPS_URL: ops.url, SIGNING: SIGNING_SECRET } };
}

test("S5: two workers share one schedule: one run and one delivery for each slot", async () => {
  const { dir, team, env } = await project('cron: "* * * * * *", missed: all, overlap: allow');
  const workers = [1, 2].map(() => startNode(dir, [CLI, "worker"], env));
  await eventually(() => expect(workers.every(({ stderr }) => stderr.includes("worker started"))).toBe(true));
  const before = team.messages.length;
  await eventually(() => expect(team.messages.length).toBeGreaterThan(before + 3));
  for (const { child } of workers) child.kill("SIGTERM");
  expect(await Promise.all(workers.map(({ exited }) => exited))).toEqual([0, 0]);
  await cli(dir, ["schedule", "pause", "weekly"]);
  await cli(dir, ["worker", "--once"], env);

  const { slots } = JSON.parse((await cli(dir, ["schedule", "weekly", "--json", "--limit", "500"])).stdout);
  const sent = team.messages.map(({ body }) => body.title).sort();
  expect(sent).toEqual(slots.flatMap(({ time, runId }) => (runId ? [time] : [])).sort());
  expect(sent.map((time) => (Date.parse(time) - Date.parse(sent[0])) / 1000)).toEqual([...sent.keys()]);
}, 90_000);

test("a worker killed in the middle of a notice leaves it to another, and it shows once", async () => {
  const { dir, ops, env } = await project("cron: 0 0 1 1 *, since: 2020-01-01, input: { fail: true }, notify: ops");
  ops.script.push("hang", "hang");
  const first = startNode(dir, ["worker.js"], env);
  await eventually(() => expect(ops.messages).toHaveLength(2));
  first.child.kill("SIGKILL");
  for (const _ of [1, 2]) startNode(dir, ["worker.js"], env);
  await eventually(() => expect(ops.times).toHaveLength(4));
  expect(ops.messages.map(({ body }) => body.markdown.title).sort()).toEqual([
    "Schedule weekly: a run failed",
    "Schedule weekly: slots were missed",
  ]);
}, 90_000);

test("the command lists, pauses, resumes, runs and backfills", async () => {
  const { dir, team, env } = await project("cron: 5 9 29 2 MON");
  const run = (...args) => cli(join(dir, "skills"), args, env);
  const listed = await run("schedule");
  expect(listed.stdout).toMatch(/weekly +report +At 09:05, .*\(Asia\/Shanghai\) +\w{3} 20\d\d-02-\d\d 09:05/);
  expect(listed.stderr).toContain("No worker has read weekly yet");
  expect((await run("schedule", "pause", "weekly")).stdout).toContain("paused");
  expect((await run("schedule", "resume", "weekly")).stdout).not.toContain("paused");
  expect(await run("schedule", "run", "weekly")).toMatchObject({ code: 0, stdout: expect.stringContaining("success") });
  const filled = await run("schedule", "backfill", "weekly", "--from", "2020-02-03", "--to", "2020-02-10");
  expect(filled.stdout).toContain("  Mon 2020-02-03 09:05\n  Mon 2020-02-10 09:05");
  await run("worker", "--once");
  expect(team.messages).toHaveLength(3);
  expect((await run("schedule", "show", "weekly")).stdout).toMatch(/Mon 2020-02-03 09:05 +success +backfill/);
  expect(await run("schedule", "pause", "nope")).toMatchObject({ code: 2 });
}, 90_000);

test("S6: a late weekly report covers its own slot's week, and arrives", async () => {
  const feishu = await chatStandIn("feishu");
  const input = { source: "tasks.csv", channels: ["team"] };
  const weekly = { cron: "5 9 * * MON", timezone: "Asia/Shanghai", skill: "weekly_report_generator", input };
  const dir = tempProject({
    "tasks.csv": "Issue key,Summary,Status,Created,Resolved\nOPS-1,Fix the login,Done,2026-03-01,2026-03-04\n",
    "index/schedules.yaml": JSON.stringify({ schedules: { weekly } }),
    "index/channels.yaml": JSON.stringify({ channels: { team: feishu.settings } }),
  });
  await cli(dir, ["schedule", "backfill", "weekly", "--from", "2026-03-09", "--to", "2026-03-09"]);
  await cli(join(dir, "index"), ["worker", "--once"]);
  expect(feishu.messages[0].text).toMatch(/2026-W10.*Fix the login/s);
}, 90_000);
