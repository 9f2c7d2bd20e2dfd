import { expect, test } from "vitest";
import { eventually } from "../support/processes.js";
import { writeFiles } from "../support/project.js";
import { scheduled, WEEKLY } from "./support.js";

const MONDAY = "2026-03-02T01:05Z";
const fileWith = (lines) => `timezone: Asia/Shanghai
notify: ops
schedules:
  good:
    cron: 5 9 * * MON
    skill: report
  weekly:
    skill: report
    ${lines.replaceAll("\n", "\n    ")}
`;
const CRON = "cron: 5 9 * * 1";

test.each([
  ["cron: 61 9 * * 1", ":9: schedules.weekly.cron: Invalid value for minute: 61"],
  ["cron: Monday 09:05", ":9: schedules.weekly.cron: Not a cron pattern"],
  ["cron: 0 0 30 2 *", ":9: schedules.weekly.cron: No date ever matches"],
  ["input: {}", ":7: schedules.weekly.cron: A value is needed"],
  [`${CRON}\ntimezone: CST`, ":10: schedules.weekly.timezone: Must be UTC or a place's IANA name"],
  [`${CRON}\nmissed: never`, ":10: schedules.weekly.missed: Must be one of: latest, all, skip"],
  [`${CRON}\ntz: UTC`, ':10: schedules.weekly.tz: Unknown key "tz". The keys are: cron, timezone, skill'],
])("%j names its line, is told once, and stops no other schedule", async (lines, expected) => {
  const { runtime, workAt, history, told } = scheduled(MONDAY, fileWith(lines));
  expect((await runtime.schedules.get("weekly")).problem).toContain(`schedules.yaml${expected}`);
  await workAt();
  await workAt();
  expect([await history("good"), told]).toEqual([["03-02T01:05 success"], [expect.stringContaining(expected)]]);
});

test.each([
  ["a byte order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["CR line ends", (text) => `# Reports\r${text.replaceAll("\n", "\r")}`],
  ["capitals", (text) => text.replace("all", "All")],
  ["spaces from a web page", (text) => text.replace("5 9 * * 1", "5\u00a09  * * 1")],
])("a file with %s reads as a clean one", async (_, vary) => {
  const clean = fileWith(`${CRON}\nmissed: all`);
  const [varied, expected] = [vary(clean), clean].map((text) => scheduled(MONDAY, text).runtime.schedules.list());
  expect(await varied).toEqual(await expected);
});

test.each([
  ["timezone:\u00a0UTC\nschedules:\n", /:1: .*no-break/],
  ["schedules:\n  a: {}\n  a: {}\n", /:3: .*unique/],
  ["weekly:\n  cron: 5 9 * * 1\n", /:1: weekly: Unknown key "weekly". The keys are: timezone, notify, schedules/],
  [Buffer.from("\ufeffschedules:", "utf16le"), /Save it as UTF-8/],
])("a file that can't be read says why: %#", async (content, expected) => {
  const { dir, runtime } = scheduled(MONDAY, {});
  writeFiles(dir, { "index/schedules.yaml": content });
  await expect(runtime.schedules.list()).rejects.toThrow(expected);
});

test("a misspelt channel shows in the list, before it is needed", async () => {
  const { runtime } = scheduled(MONDAY, fileWith(`${CRON}\nnotify: opps`));
  expect((await runtime.schedules.list()).map(({ problem }) => problem)).toEqual([
    undefined,
    expect.stringContaining(':10: schedules.weekly.notify: There is no channel named "opps". Channels: ops.'),
  ]);
});

test("a broken file is told to the last known channels, and its slot runs once it is mended", async () => {
  const { runtime, workAt, edit, ran, told } = scheduled("2026-03-01T00:00Z", { weekly: WEEKLY });
  await workAt();
  edit(fileWith("cron: */5 * * * *"));
  await expect(runtime.schedules.list()).rejects.toThrow(/schedules.yaml:9: .*Put the value in quotes/);
  await workAt(MONDAY);
  await workAt("2026-03-02T05:00Z");
  expect([ran, told]).toEqual([[], [expect.stringContaining("schedules.yaml:9")]]);
  edit({ weekly: WEEKLY });
  await workAt();
  expect(ran).toEqual(["2026-03-02T01:05"]);
});

test("a running worker follows edits, and keeps the last good version of a broken file", async () => {
  const { runtime, edit, clock, ran, told } = scheduled(MONDAY, {});
  await runtime.startWorker();
  edit({ weekly: WEEKLY });
  await eventually(() => expect(ran).toEqual(["2026-03-02T01:05"]));
  edit("schedules: [");
  await eventually(() => expect(told).toHaveLength(1));
  clock.advance("1w");
  await eventually(() => expect(ran).toHaveLength(2));
});

test("workers with the old and the new file both go by the new timing", async () => {
  const { open, workAt, clock, ran } = scheduled("2026-03-02T01:05Z", {});
  await open(undefined, { schedules: { weekly: WEEKLY } }).startWorker();
  await eventually(() => expect(ran).toHaveLength(1));
  await workAt("2026-03-05T00:00Z", open(undefined, { schedules: { weekly: { ...WEEKLY, cron: "5 9 * * TUE" } } }));
  clock.set("2026-03-11T00:00Z");
  await eventually(() => expect(ran).toEqual(["2026-03-02T01:05", "2026-03-10T01:05"]));
});
