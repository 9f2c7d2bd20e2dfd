import { ask } from "skillwright";
import { deliver } from "skillwright/connectors";
import { expect, test } from "vitest";
import { z } from "zod";
import { chatStandIn } from "../support/channels.js";
import { skillOf } from "../support/runtime.js";
import { scheduled, WEEKLY } from "./support.js";

const MONDAY = "2026-03-02T01:05Z";
const fail = () => Promise.reject(new Error("The tracker is down"));
const approve = () => ask({ question: "Send it?", answer: z.boolean() });

test("a failure is told once by three workers, and again if a retry fails", async () => {
  const { workAt, open, runtime, told } = scheduled(MONDAY, { weekly: WEEKLY }, { work: fail });
  await Promise.all([runtime, open(), open()].map((worker) => workAt(MONDAY, worker)));
  await workAt("2026-03-03T00:00Z");
  const [{ runId }] = await runtime.schedules.history("weekly");
  expect(told).toHaveLength(1);
  for (const part of ["weekly: a run failed", "Mon 2026-03-02 09:05 (Asia/Shanghai)", "is down", `retry ${runId}`])
    expect(told[0]).toContain(part);
  await runtime.submitRetry(runId);
  await workAt();
  expect(told).toHaveLength(2);
});

test("each question is told once", async () => {
  const { workAt, open, told } = scheduled(MONDAY, { weekly: WEEKLY });
  const runtime = open([skillOf("report", { first: approve, second: approve })]);
  const [work, counts] = [() => workAt(undefined, runtime), []];
  await work();
  const [{ runId }] = await runtime.schedules.history("weekly");
  for (let answers = 0; answers < 2; answers++) {
    await work();
    counts.push(told.length);
    await runtime.answer(runId, true);
  }
  await work();
  expect([...counts, told.length]).toEqual([1, 2, 2]);
  expect(told[0]).toMatch(new RegExp(`skillwright answer ${runId} VALUE\nSend it`));
});

test.each([
  [{ skill: "reprot" }, 'no skill named "reprot"'],
  [{ input: { weeks: "two" } }, "Invalid input for report: weeks"],
])("a slot that is refused for %j is told, and can be made up for", async (mistake, expected) => {
  const fields = { input: z.object({ weeks: z.number().optional() }) };
  const { workAt, runtime, edit, history, told } = scheduled(MONDAY, { weekly: { ...WEEKLY, ...mistake } }, { fields });
  expect((await runtime.schedules.get("weekly")).problem).toContain(expected);
  await workAt();
  await workAt();
  expect([told, await history()]).toEqual([[expect.stringContaining(expected)], ["03-02T01:05 refused"]]);

  edit({ weekly: WEEKLY });
  const [, from, to] = /backfill weekly --from (\S+) --to (\S+)/.exec(told[0]);
  await runtime.schedules.backfill("weekly", { from, to });
  await workAt();
  expect(await history()).toEqual(["03-02T01:05 success"]);
});

test("a run that a deploy left held is told once", async () => {
  const { workAt, open, runtime, told } = scheduled("2026-03-01T00:00Z", { weekly: WEEKLY });
  await runtime.schedules.runNow("weekly");
  const deployed = open([skillOf("report", { fetch() {}, write() {} })]);
  await workAt("2026-03-01T00:01Z", deployed);
  expect(told).toEqual([]);
  await workAt("2026-03-01T00:10Z", deployed);
  await workAt("2026-03-01T00:20Z", deployed);
  expect(told).toEqual([expect.stringMatching(/a run is held\n.*\nThe step "fetch" was added/)]);
});

test("a report that may not have arrived is told", async () => {
  const slack = await chatStandIn("slack");
  slack.script.push("drop");
  const work = (step) => deliver(step, ["team"], { title: "Week 9" });
  const { workAt, open, ops, told } = scheduled(MONDAY, { weekly: WEEKLY }, { work });
  await workAt(undefined, open(undefined, { services: { channels: { ops, team: slack.settings } } }));
  expect(told).toEqual([expect.stringContaining("The message to team may not have arrived")]);
});

test("a notice that its channel refused is sent when the channel is back", async () => {
  const { workAt, ops, told } = scheduled(MONDAY, { weekly: WEEKLY }, { work: fail });
  const { send } = ops;
  ops.send = fail;
  await workAt();
  await workAt("2026-03-02T02:00Z");
  ops.send = send;
  for (const time of ["2026-03-02T04:00Z", "2026-03-02T09:00Z"]) await workAt(time);
  expect(told).toHaveLength(1);
});
