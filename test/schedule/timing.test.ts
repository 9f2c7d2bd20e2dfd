import fc from "fast-check";
import { DateTime } from "luxon";
import { describe, expect, test } from "vitest";
import { scheduled, WEEKLY } from "./support.js";

test("S3: Mondays at 09:00 in Berlin keep their local time across the clock change", async () => {
  const { runtime, workAt, ran } = scheduled("2026-03-20T00:00Z", {
    weekly: { ...WEEKLY, cron: "0 9 * * 1", timezone: "Europe/Berlin" },
  });
  const { next, words } = await runtime.schedules.get("weekly");
  expect(words).toBe("At 09:00, only on Monday");
  expect(next.slice(0, 2)).toEqual([new Date("2026-03-23T08:00Z"), new Date("2026-03-30T07:00Z")]);
  await workAt();
  await workAt("2026-03-23T07:59:59.999Z");
  expect(ran).toEqual([]);
  await workAt("2026-03-23T08:00Z");
  await workAt("2026-03-30T07:00Z");
  expect(ran).toEqual(["2026-03-23T08:00", "2026-03-30T07:00"]);
});

test.each([
  ["30 1 * * *", "2026-03-08", ["06:30"]],
  ["30 2 * * *", "2026-03-08", ["07:00"]],
  ["30 1,2 * * *", "2026-03-08", ["06:30", "07:00"]],
  ["30 1 * * *", "2026-11-01", ["05:30"]],
  ["30 2 * * *", "2026-11-01", ["07:30"]],
  ["30 1,2 * * *", "2026-11-01", ["05:30", "07:30"]],
])("S4: %s in New York runs once for each time on %s", async (cron, day, times) => {
  const { workAt, ran, clock } = scheduled(`${day}T04:00Z`, {
    daily: { ...WEEKLY, cron, timezone: "America/New_York" },
  });
  for (let step = 0; step < 20; step++, clock.advance("15m")) await workAt();
  expect(ran).toEqual(times.map((time) => `${day}T${time}`));
});

test("a daily schedule has one slot on each day of a year, in any zone", async () => {
  const zones = ["America/Santiago", "Australia/Lord_Howe", "Africa/Cairo", "Europe/London", "Asia/Kathmandu"];
  const hasEachDay = async (timezone, hour, minute) => {
    const { runtime } = scheduled("2027-06-01T00:00Z", {
      daily: { ...WEEKLY, cron: `${minute} ${hour} * * *`, timezone },
    });
    const slots = await runtime.schedules.backfill("daily", { from: "2026-01-01", to: "2026-12-31", dryRun: true });
    expect(slots.map((slot) => DateTime.fromJSDate(slot, { zone: timezone }).ordinal)).toEqual(
      Array.from({ length: 365 }, (_, day) => day + 1),
    );
  };
  const property = fc.asyncProperty(fc.constantFrom(...zones), fc.constantFrom(0, 1, 2, 23), fc.nat(59), hasEachDay);
  await fc.assert(property, { seed: 4, numRuns: 20 });
});

describe("missed slots", () => {
  test("S6: a worker that is back on Wednesday runs Monday's slot", async () => {
    const { workAt, runtime, told } = scheduled(
      "2026-03-01T00:00Z",
      { weekly: WEEKLY },
      { work: ({ run }) => run.trigger },
    );
    await workAt();
    await workAt("2026-03-04T12:00Z");
    const [{ runId }] = await runtime.schedules.history("weekly");
    expect((await runtime.waitFor(runId)).artifacts.write).toEqual({
      kind: "schedule",
      slot: "2026-03-02T01:05:00.000Z",
      timezone: "Asia/Shanghai",
      detail: { schedule: "weekly", origin: "timetable" },
    });
    expect(told).toEqual([]);
  });

  test.each([
    [undefined, ["missed", "missed", "success"]],
    ["all", ["success", "success", "success"]],
    ["skip", ["missed", "missed", "missed"]],
  ])("S6: three weeks later, with missed: %s", async (missed, statuses) => {
    const { workAt, history, ran, told, runtime, clock } = scheduled("2026-03-01T00:00Z", {
      weekly: { ...WEEKLY, missed },
    });
    await workAt();
    clock.set("2026-03-18T12:00Z");
    expect((await runtime.schedules.get("weekly")).overdue).toEqual(new Date("2026-03-02T01:05Z"));
    await workAt();
    await workAt();
    expect(await history()).toEqual(["03-02", "03-09", "03-16"].map((day, n) => `${day}T01:05 ${statuses[n]}`));
    expect(ran).toEqual(ran.toSorted());
    expect(told).toEqual(
      missed === "all" ? [] : [expect.stringMatching(/Mon 2026-03-02 09:05.*\nMon 2026-03-09 09:05/)],
    );
  });

  test("missed: skip still runs a slot within its grace", async () => {
    const { workAt, ran } = scheduled("2026-03-01T00:00Z", { weekly: { ...WEEKLY, missed: "skip", grace: "1h" } });
    await workAt();
    await workAt("2026-03-02T02:00Z");
    expect(ran).toEqual(["2026-03-02T01:05"]);
  });

  test("a year of missed seconds is summed up, not listed", async () => {
    const { workAt, runtime, ran } = scheduled("2026-01-01T00:00Z", { weekly: { ...WEEKLY, cron: "* * * * * *" } });
    await workAt();
    await workAt("2027-01-01T00:00Z");
    const slots = await runtime.schedules.history("weekly", { limit: 1000 });
    expect(ran).toEqual(["2026-01-01T00:00", "2027-01-01T00:00"]);
    expect(slots).toHaveLength(102);
    expect(slots[100].reason).toContain("every slot before Fri 2027-01-01 07:58:21");
  });
});

describe("a new schedule", () => {
  test.each([
    ["takes the slot that its first worker was started for", "2026-03-02T01:05:01Z", {}, ["2026-03-02T01:05"]],
    ["leaves older slots alone", "2026-03-02T03:00Z", {}, []],
    ["starts from `since` in the past", "2026-03-04T00:00Z", { since: "2026-03-02" }, ["2026-03-02T01:05"]],
    ["waits for `since` in the future", "2026-03-02T01:05Z", { since: "2026-03-03" }, []],
  ])("%s", async (_, now, settings, expected) => {
    const { workAt, ran, told } = scheduled(now, { weekly: { ...WEEKLY, ...settings } });
    await workAt();
    await workAt();
    expect([ran, told]).toEqual([expected, []]);
  });
});

describe("an edit", () => {
  test.each([
    [{ cron: "5 9 * * WED" }, "2026-03-11T01:05"],
    [{ timezone: "Europe/Berlin" }, "2026-03-09T08:05"],
  ])("of %j invents no slot in the past", async (change, next) => {
    const { workAt, edit, ran, told } = scheduled("2026-03-02T01:05Z", { weekly: WEEKLY });
    await workAt();
    edit({ weekly: { ...WEEKLY, ...change } });
    await workAt("2026-03-05T00:00Z");
    await workAt("2026-03-12T00:00Z");
    expect([ran, told]).toEqual([["2026-03-02T01:05", next], []]);
  });

  test("loses no slot that was owed, and that slot keeps its zone", async () => {
    const zones = [];
    const work = ({ run }) => zones.push(run.trigger.timezone);
    const { workAt, edit, ran } = scheduled("2026-03-01T00:00Z", { weekly: WEEKLY }, { work });
    await workAt();
    edit({ weekly: { ...WEEKLY, cron: "0 9 * * FRI", timezone: "UTC" } });
    await workAt("2026-03-03T00:00Z");
    expect([ran, zones]).toEqual([["2026-03-02T01:05"], ["Asia/Shanghai"]]);
  });
});

test("R13: a pruned slot doesn't fire again, even by backfill or a clock that goes back", async () => {
  const { workAt, runtime, ran, edit } = scheduled("2026-03-02T01:05Z", { weekly: WEEKLY });
  await workAt();
  await workAt("2026-03-05T00:00Z");
  expect(await runtime.prune({ olderThan: "1d" })).toBe(1);
  await workAt();
  expect(await runtime.schedules.backfill("weekly", { from: "2026-03-01" })).toEqual([]);
  edit({ weekly: { ...WEEKLY, cron: "5 9 * * 1" } });
  await workAt("2026-03-01T00:00Z");
  await workAt("2026-03-02T01:05Z");
  expect(ran).toHaveLength(1);
  expect(await runtime.schedules.history("weekly")).toMatchObject([{ status: "success", pruned: true }]);
});
