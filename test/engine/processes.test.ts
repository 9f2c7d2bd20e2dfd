import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { eventually, startNode, tracedProject } from "../support/processes.js";
import { CLI, cli, node } from "../support/project.js";
import { testRuntime } from "../support/runtime.js";
import { postgresUrl } from "../support/stores.js";

const runWith = (input) =>
  `console.log(JSON.stringify(await runtime.runSkill("traced", { input: ${JSON.stringify(input)} })));`;
const path = (calls) =>
  calls()
    .map(({ step }) => step)
    .join("");

test("R5: of 20 answers from two processes, one wins and the others get a conflict", async () => {
  const { dir, calls } = tracedProject({
    "start.js": runWith({ askAt: "b" }),
    "answer.js": `
      const [runId, base] = process.argv.slice(2);
      await runtime.listRuns();
      console.log("ready");
      await new Promise((go) => process.stdin.once("data", go));
      const answers = Array.from({ length: 10 }, (_, n) => runtime.answer(runId, Number(base) + n));
      const results = await Promise.all(answers.map((answer) => answer.then((r) => r.status, (error) => error.code)));
      console.error(results.join());`,
  });
  const { runId } = JSON.parse((await node(dir, ["start.js"])).stdout);
  const both = ["0", "10"].map((base) => startNode(dir, ["answer.js", runId, base]));
  await eventually(() => expect(both.map(({ stdout }) => stdout)).toEqual(["ready\n", "ready\n"]));
  for (const { child } of both) child.stdin.end("go");
  await Promise.all(both.map(({ exited }) => exited));
  const results = both.flatMap(({ stderr }) => stderr.trim().split(","));
  expect(results.sort()).toEqual([...Array(19).fill("answer_conflict"), "success"]);
  expect(path(calls)).toBe("abcde");
});

test("R7: a process that stalls past its lease cannot write when it wakes", async () => {
  const { dir, store, calls } = tracedProject({ "start.js": runWith({ waitMs: 150 }) });
  // Stopping itself from inside a step, it can't be holding the store's lock.
  const stall = `data:text/javascript,import fs from "node:fs";import m from "node:module";const append = fs.appendFileSync;
    fs.appendFileSync = (file, line) => { append(file, line); if (line.includes(" b ")) process.kill(process.pid, "SIGSTOP"); };
    m.syncBuiltinESMExports();`;
  const stalled = startNode(dir, ["--import", stall, "start.js"], { LEASE: "300ms" });
  await eventually(() => expect(path(calls)).toBe("ab"));
  const worker = startNode(dir, ["worker.js"]);
  await eventually(() => expect(path(calls)).toMatch(/^abbc/));
  stalled.child.kill("SIGCONT");
  await stalled.exited;

  const { runId, artifacts } = JSON.parse(stalled.stdout);
  expect(Object.values(artifacts)).toEqual([stalled.child.pid, ...Array(4).fill(worker.child.pid)]);
  expect(path(calls)).toBe("abbcde");
  expect((await testRuntime([], { store }).getRun(runId)).steps).toHaveLength(5);
});

test("R8: a second worker takes no live run, even one whose step blocks the event loop for seconds", async () => {
  const { dir, calls } = tracedProject({ "start.js": runWith({ blockAt: "b", blockMs: 3000, waitMs: 100 }) });
  const worker = startNode(dir, ["worker.js"]);
  await eventually(() => expect(worker.stdout).toBe("ready\n"));
  const live = startNode(dir, ["start.js"]);
  await live.exited;
  expect(calls().map(({ pid }) => pid)).toEqual(Array(5).fill(live.child.pid));
});

test("a step that outlasts the lease keeps its run", async () => {
  const { dir, calls } = tracedProject({ "start.js": runWith({ waitMs: 700 }) });
  startNode(dir, ["worker.js"]);
  await node(dir, ["start.js"], { LEASE: "2s" });
  expect(path(calls)).toBe("abcde");
});

test("R10: a script that makes one call resumes no other run, prints nothing and exits", async () => {
  const { dir, store, calls } = tracedProject({
    "crash.js": `await runtime.startSkill("traced", { input: {} }); ${runWith({})}`,
    "script.js": `import { runSkill } from "skillwright"; await runSkill("traced", { input: {} });`,
  });
  const crashed = startNode(dir, ["crash.js"], { HANG_AT: "a", LEASE: "50ms" });
  await eventually(() => expect(path(calls)).toBe("a"));
  crashed.child.kill("SIGKILL");
  await sleep(100);
  expect(await node(dir, ["script.js"])).toEqual({ code: 0, stdout: "", stderr: "" });
  expect((await testRuntime([], { store }).listRuns()).map(({ status }) => status)).toEqual([
    "success",
    "running",
    "queued",
  ]);
  if (!postgresUrl) expect(readFileSync(join(dir, ".skillwright/.gitignore"), "utf8")).toBe("*\n");
});

test("on SIGTERM the worker finishes the step and exits; --once does the rest", async () => {
  const { dir, calls } = tracedProject();
  const runId = (await cli(dir, ["run", "traced", "--input", '{"waitMs":400}', "--detach"])).stdout.trim();
  const worker = startNode(dir, [CLI, "worker"]);
  await eventually(() => expect(path(calls)).toMatch(/^a/));
  worker.child.kill("SIGTERM");
  expect(await worker.exited).toBe(0);
  const status = async () => JSON.parse((await cli(dir, ["show", runId, "--json"])).stdout).status;
  expect(await status()).toBe("queued");
  expect((await cli(dir, ["worker", "--once"])).code).toBe(0);
  expect([await status(), path(calls)]).toEqual(["success", "abcde"]);
});
