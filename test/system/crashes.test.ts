import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { eventually, startNode, tracedProject } from "../support/processes.js";
import { CLI, node } from "../support/project.js";
import { testRuntime } from "../support/runtime.js";

test("after a SIGKILL with 50 runs in flight, a new worker with default settings finishes them", async () => {
  const { dir, store, calls } = tracedProject({
    "fifty.js": `await Promise.all(Array.from({ length: 50 }, () => runtime.runSkill("traced", { input: {} })));`,
  });
  const service = startNode(dir, ["fifty.js"], { HANG_AT: "c" });
  await eventually(() => expect(calls()).toHaveLength(150));
  service.child.kill("SIGKILL");
  const killedAt = performance.now();
  startNode(dir, [CLI, "worker"]);
  const observer = testRuntime([], { store });
  await eventually(async () => expect(await observer.listRuns({ status: "success" })).toHaveLength(50));
  console.log(`All 50 finished ${((performance.now() - killedAt) / 1000).toFixed(1)} s after the kill.`);
  for (const { id } of await observer.listRuns()) {
    expect(calls().flatMap(({ runId, step }) => (runId === id ? step : []))).toEqual([..."abccde"]);
  }
});

test("200 kills at seeded random points lose nothing, and repeat no finished step", async () => {
  const { dir, store, calls } = tracedProject({
    "churn.js": `
      import { appendFileSync } from "node:fs";
      await runtime.startWorker();
      const lane = async (waitMs) => {
        for (;;) {
          const { runId } = await runtime.startSkill("traced", { input: { waitMs } });
          appendFileSync("started.log", runId + "\\n");
          await runtime.waitFor(runId);
        }
      };
      console.log("ready");
      await Promise.all([0, 1, 3, 5].map(lane));`,
    "finish.js": `
      import { readFileSync } from "node:fs";
      await runtime.workOnce();
      for (const id of readFileSync("started.log", "utf8").trim().split("\\n")) await runtime.waitFor(id);`,
  });
  for (const lifeMs of fc.sample(fc.noBias(fc.integer({ min: 0, max: 120 })), { seed: 11, numRuns: 200 })) {
    const { child, exited } = startNode(dir, ["churn.js"], { LEASE: "150ms" });
    await new Promise((resolve) => child.stdout.once("data", resolve));
    await sleep(lifeMs);
    child.kill("SIGKILL");
    await exited;
  }
  await sleep(200);
  expect(await node(dir, ["finish.js"])).toMatchObject({ code: 0, stderr: "" });

  const database = new Sqlite(store, { readonly: true });
  expect(database.pragma("integrity_check", { simple: true })).toBe("ok");
  const runs = database.prepare("SELECT status, count(*) AS count FROM runs GROUP BY status").all();
  const steps = database.prepare("SELECT run_id, name, output FROM steps").all();
  database.close();
  expect(runs).toEqual([{ status: "success", count: steps.length / 5 }]);
  // The process whose output was stored must be the last that ever began the step.
  const lastCaller = new Map(calls().map(({ runId, step, pid }) => [runId + step, pid]));
  expect(steps.filter((row) => Number(row.output) !== lastCaller.get(row.run_id + row.name))).toEqual([]);
  expect(calls().length).toBeGreaterThan(steps.length);
  console.log(`${runs[0].count} runs; ${calls().length - steps.length} interrupted steps ran again.`);
});
