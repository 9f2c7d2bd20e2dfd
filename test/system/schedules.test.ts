import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { chatStandIn } from "../support/channels.js";
import { eventually, startNode } from "../support/processes.js";
import { tempProject } from "../support/project.js";
import { testRuntime } from "../support/runtime.js";

const KILLS = 60;
const START = Date.parse("2026-01-01T00:00Z");
const NAMES = ["a", "b", "c", "d"];

// Every run fails, so that each slot must give one run and one notice. The clock stands at the hour that is given.
const WORKER = `
import { createRuntime } from "skillwright";
import { z } from "zod";
const write = () => Promise.reject(new Error("The tracker is down"));
const skill = { name: "report", description: "Use to fail.", input: z.any(), procedure: ["write"], write };
const clock = { now: () => new Date(${START} + process.argv[2] * 3_600_000) };
const runtime = createRuntime({ skills: [skill], projectDir: ".", lease: "500ms", clock });
await runtime.schedules.list();
console.log("ready");
for (;;) await runtime.workOnce().then(() => new Promise((resolve) => setTimeout(resolve, 10)));`;

test("workers killed at random points give each slot one run and one notice", async () => {
  const hook = await chatStandIn("webhook");
  const entry = { cron: "0 * * * *", skill: "report", missed: "all", overlap: "allow", since: "2026-01-01" };
  const schedules = Object.fromEntries(NAMES.map((name) => [name, entry]));
  const dir = tempProject({
    "worker.js": WORKER,
    "index/schedules.yaml": JSON.stringify({ timezone: "UTC", notify: "ops", schedules }),
    "index/channels.yaml": JSON.stringify({ channels: { ops: { ...hook.settings, deduplicates: true } } }),
  });
  const delays = fc.sample(fc.noBias(fc.nat(150)), { seed: 3, numRuns: KILLS });
  const killAfter = async (hour, delay) => {
    const { child, exited } = startNode(dir, ["worker.js", String(hour)]);
    await new Promise((resolve) => child.stdout.once("data", resolve));
    await sleep(delay);
    child.kill("SIGKILL");
    await exited;
  };
  const hours = KILLS / 2;
  for (let hour = 0; hour < hours; hour++)
    await Promise.all([killAfter(hour, delays[2 * hour]), killAfter(hour, delays[2 * hour + 1])]);
  startNode(dir, ["worker.js", String(hours - 1)]);

  const slotCount = hours * NAMES.length;
  // What a receiver that de-duplicates would keep.
  const told = () => [...new Map(hook.messages.map(({ headers, body }) => [headers["webhook-id"], body])).values()];
  await eventually(() => expect(told().length).toBeGreaterThanOrEqual(slotCount));
  await sleep(2000);
  const runtime = testRuntime([], { store: join(dir, ".skillwright/runs.db") });
  const runs = await runtime.listRuns({ skill: "report", limit: 1000 });
  expect(new Set(runs.map(({ trigger }) => trigger.detail.schedule + trigger.slot)).size).toBe(slotCount);
  expect(runs).toHaveLength(slotCount);
  expect(
    told()
      .map(({ summary }) => summary.split(" ")[1])
      .sort(),
  ).toEqual(runs.map(({ id }) => id).sort());
});
