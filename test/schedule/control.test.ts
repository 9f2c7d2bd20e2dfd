import { join } from "node:path";
import { ask } from "skillwright";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { eventually } from "../support/processes.js";
import { scheduled, WEEKLY } from "./support.js";

test("a paused schedule's slots are skipped, and shown as such", async () => {
  const { workAt, runtime, history, told } = scheduled("2026-03-01T00:00Z", { weekly: WEEKLY });
  expect(await runtime.schedules.pause("weekly")).toMatchObject({ paused: true, next: [] });
  await workAt("2026-03-10T00:00Z");
  expect((await runtime.schedules.resume("weekly")).next[0]).toEqual(new Date("2026-03-16T01:05Z"));
  await workAt();
  await workAt("2026-03-16T01:05Z");
  expect(await history()).toEqual(["03-02T01:05 skipped", "03-09T01:05 skipped", "03-16T01:05 success"]);
  expect(told).toEqual([]);
});

test("running now adds a run, and leaves the timetable alone", async () => {
  const { workAt, runtime, ran } = scheduled("2026-03-01T00:00Z", { weekly: WEEKLY });
  const { runId } = await runtime.schedules.runNow("weekly");
  expect((await runtime.waitFor(runId)).status).toBe("success");
  await workAt("2026-03-02T01:05Z");
  expect(ran).toEqual(["2026-03-01T00:00", "2026-03-02T01:05"]);
  expect((await runtime.schedules.list())[0].last).toMatchObject({ origin: "timetable", status: "success" });
});

test("a backfill runs, in order, only the slots that have had no run", async () => {
  const { workAt, runtime, ran } = scheduled("2026-03-01T00:00Z", { weekly: { ...WEEKLY, overlap: "skip" } });
  await workAt();
  await workAt("2026-03-10T00:00Z");
  const range = { from: "2026-02-23", to: "2026-12-31" };
  expect(await runtime.schedules.backfill("weekly", { ...range, dryRun: true })).toHaveLength(2);
  await workAt();
  expect(ran).toEqual(["2026-03-09T01:05"]);
  await Promise.all([runtime.schedules.backfill("weekly", range), runtime.schedules.backfill("weekly", range)]);
  await workAt();
  expect(ran).toEqual(["2026-03-09T01:05", "2026-02-23T01:05", "2026-03-02T01:05"]);
});

test.each([
  [{ from: "03/02/2026" }, "is not a date"],
  [{ from: "2030-01-01" }, "must start in the past"],
  [{ from: "1990-01-01" }, "over 1000 slots"],
])("a backfill of %j is refused", async (range, expected) => {
  const { runtime } = scheduled("2026-03-01T00:00Z", { weekly: WEEKLY });
  await expect(runtime.schedules.backfill("weekly", range)).rejects.toThrow(expected);
});

test("a schedule made through the API is fired by any worker that has its skill, until it is removed", async () => {
  const { workAt, runtime, open, ran, told } = scheduled("2026-03-01T00:00Z", {});
  await runtime.schedules.set("mine", WEEKLY);
  await workAt("2026-03-02T01:05Z", open([]));
  await workAt(undefined, open());
  await runtime.schedules.remove("mine");
  await workAt("2026-03-09T01:05Z");
  expect([ran, told, await runtime.schedules.list()]).toEqual([["2026-03-02T01:05"], [], []]);
});

test("the API refuses what could never run, and what belongs to the file", async () => {
  const { schedules } = scheduled("2026-03-01T00:00Z", { weekly: WEEKLY }).runtime;
  await expect(schedules.set("a", { ...WEEKLY, cron: "daily" })).rejects.toMatchObject({ code: "invalid_config" });
  await expect(schedules.set("a", { ...WEEKLY, skill: "nope" })).rejects.toMatchObject({ code: "unknown_skill" });
  await expect(schedules.remove("weekly")).rejects.toThrow("comes from index/schedules.yaml");
  await expect(schedules.pause("wekly")).rejects.toThrow('no schedule named "wekly". Schedules: weekly.');
});

test("schedules can be given in code, with no project folder", async () => {
  const { workAt, open, ran } = scheduled("2026-03-02T01:05Z", {});
  await workAt(undefined, open(undefined, { projectDir: undefined, schedules: { weekly: WEEKLY } }));
  expect(ran).toEqual(["2026-03-02T01:05"]);
});

test("a relative path in the input is relative to the project", async () => {
  const paths = [];
  const work = ({ input, resolvePath }) => paths.push(resolvePath(input.file));
  const { workAt, dir } = scheduled("2026-03-02T01:05Z", { weekly: { ...WEEKLY, input: { file: "a.csv" } } }, { work });
  await workAt();
  expect(paths).toEqual([join(dir, "a.csv")]);
});

describe("overlap", () => {
  test.each([
    [undefined, ["success", "skipped", "success"], 1],
    ["skip", ["success", "skipped", "skipped"], 1],
    ["allow", ["success", "success", "success"], 0],
  ])("%s, while a run goes on for two more slots", async (overlap, statuses, notices) => {
    let release;
    const hold = new Promise((resolve) => (release = resolve));
    const work = () => (ran.length === 1 ? hold : undefined);
    const hourly = { weekly: { ...WEEKLY, cron: "0 * * * *", overlap } };
    const { workAt, open, ran, history, told } = scheduled("2026-03-02T00:00Z", hourly, { work });
    const slow = workAt(undefined, open());
    await eventually(() => expect(ran).toHaveLength(1));
    await workAt("2026-03-02T01:00Z");
    await workAt("2026-03-02T02:00Z");
    expect(ran).toHaveLength(overlap === "allow" ? 3 : 1);
    release();
    await slow;
    await workAt();
    expect(await history()).toEqual(statuses.map((status, hour) => `03-02T0${hour}:00 ${status}`));
    expect(told).toEqual(Array(notices).fill(expect.stringContaining("holding up later slots")));
  });

  test("a run that waits for a person holds up nothing", async () => {
    const work = () => ask({ question: "Send it?", answer: z.boolean() });
    const { workAt, ran } = scheduled("2026-03-02T01:05Z", { weekly: WEEKLY }, { work });
    await workAt();
    await workAt("2026-03-09T01:05Z");
    expect(ran).toHaveLength(2);
  });
});
