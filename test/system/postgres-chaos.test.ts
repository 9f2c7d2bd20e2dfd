import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../support/postgres.js";
import { eventually, startNode, tracedProject } from "../support/processes.js";
import { node } from "../support/project.js";

const RUNS = 2000;
const STEPS = [..."abcde"];

const SCRIPTS = {
  "start.js": `
    const start = (_, n) => runtime.startSkill("traced", { input: { waitMs: 300 + (n % 200) }, key: "run-" + n });
    await Promise.all(Array.from({ length: ${RUNS} }, start));
    await runtime.schedules.set("tick", {
      cron: "* * * * * *", timezone: "UTC", skill: "traced", input: {}, missed: "all", overlap: "allow" });`,
  // The worst moment to freeze: a step's row is on its way, and the next step starts on the answer.
  "worker.js": `
    import { Socket } from "node:net";
    process.once("SIGUSR2", () => {
      const { uncork } = Socket.prototype;
      Socket.prototype.uncork = function () {
        const isStepRow = this.writableBuffer.some(({ chunk }) => chunk.includes("done"));
        uncork.call(this);
        if (!isStepRow) return;
        Socket.prototype.uncork = uncork;
        process.kill(process.pid, "SIGSTOP");
      };
    });
    await runtime.startWorker();`,
  "slots.js": `
    await runtime.schedules.pause("tick");
    console.log(JSON.stringify(await runtime.schedules.history("tick", { limit: 1000 })));`,
};

test("2,000 runs outlive a killed worker, a frozen one and a crash of Postgres", async () => {
  const server = await startPostgres();
  onTestFinished(server.remove);
  const sql = async (text: string) => {
    const client = new pg.Client({ connectionString: server.url, options: "-c search_path=skillwright" });
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  };
  const until = (check) => expect.poll(check, { timeout: 120_000, interval: 250 }).toBe(true);
  const unfinished = async (where = "TRUE") =>
    (await sql(`SELECT id FROM runs WHERE status <> 'success' AND ${where}`)).map(({ id }) => id);
  const env = { SKILLWRIGHT_STORE: server.url };
  const { dir, calls } = tracedProject(SCRIPTS);
  expect(await node(dir, ["start.js"], env)).toMatchObject({ code: 0, stderr: "" });
  const workers = [0, 1, 2].map(() => startNode(dir, ["worker.js"], env));
  const [killed, frozen, steady] = workers.map(({ child }) => child);
  const stepsBy = ({ pid }) => calls().filter((call) => call.pid === pid);
  await until(() => workers.every(({ child }) => stepsBy(child).length > 400));

  killed.kill("SIGKILL");
  frozen.kill("SIGUSR2");
  const killedAt = performance.now();
  await sleep(1000);
  const running = new Set(await unfinished());
  const heldBy = (worker) => [...new Set(stepsBy(worker).map(({ runId }) => runId))].filter((id) => running.has(id));
  const [ofKilled, ofFrozen] = [heldBy(killed), heldBy(frozen)];
  expect(Math.min(ofKilled.length, ofFrozen.length)).toBeGreaterThan(30);
  const moved = (ids) => {
    const taken = new Set(stepsBy(steady).map(({ runId }) => runId));
    return ids.every((id) => taken.has(id));
  };
  await until(() => moved(ofKilled));
  const movedMs = performance.now() - killedAt;
  await until(async () => !(await unfinished()).some((id) => ofFrozen.includes(id)));
  const beforeWaking = stepsBy(frozen).length;
  frozen.kill("SIGCONT");
  await until(() => stepsBy(frozen).length > beforeWaking + 100);

  expect((await unfinished()).length).toBeGreaterThan(200);
  await server.stop("immediate");
  await sleep(2000);
  await server.start();
  await until(async () => (await unfinished("key LIKE 'run-%'")).length === 0);
  const slots = JSON.parse((await node(dir, ["slots.js"], env)).stdout).filter(({ runId }) => runId);
  await eventually(async () => expect(await unfinished()).toEqual([]));

  const callsOf = new Map();
  for (const call of calls()) callsOf.set(call.runId, [...(callsOf.get(call.runId) ?? []), call]);
  const runs = await sql(`SELECT id, key, array_agg(CAST(output AS integer) ORDER BY seq) AS pids
    FROM runs JOIN steps ON run_id = id GROUP BY id`);
  expect(runs.filter(({ key }) => key.startsWith("run-"))).toHaveLength(RUNS);
  for (const { id, pids } of runs) {
    const made = callsOf.get(id);
    // A step's last call is the one whose output was kept, and only the two lost workers' calls were wasted.
    const last = STEPS.map((name) => made.findLast(({ step }) => step === name));
    expect([id, last.map(({ pid }) => pid)]).toEqual([id, pids]);
    const wasted = made.filter((call) => !last.includes(call));
    expect(wasted.length).toBeLessThanOrEqual(ofKilled.includes(id) || ofFrozen.includes(id) ? 1 : 0);
  }

  // One run for each second from first to last, and no other.
  const times = slots.map(({ time }) => Date.parse(time)).reverse();
  expect(times.length).toBeGreaterThan(20);
  expect(times).toEqual(times.map((_, n) => times[0] + n * 1000));
  const scheduled = runs.filter(({ key }) => !key.startsWith("run-")).map(({ id }) => id);
  expect(scheduled.sort()).toEqual(slots.map(({ runId }) => runId).sort());

  expect(await sql("SELECT id FROM skillwright_jobs.job")).toEqual([]);
  expect([frozen.exitCode, steady.exitCode]).toEqual([null, null]);
  console.log(`${ofKilled.length} runs moved ${(movedMs / 1000).toFixed(1)} s after the kill; ${times.length} slots.`);
  expect(movedMs).toBeLessThan(15_000);
});
