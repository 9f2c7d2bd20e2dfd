import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { cleanEnv, tempProject } from "./project.js";
import { storeEnv } from "./stores.js";

export const eventually = (check, timeout = 40_000) => vi.waitFor(check, { timeout, interval: 20 });

/** Starts Node on `args`. The process is killed when the test ends. */
export function startNode(cwd: string, args: string[], env = {}) {
  const child = spawn(process.execPath, args, { cwd, env: cleanEnv({ ...storeEnv(cwd), ...env }) });
  const started = {
    child,
    stdout: "",
    stderr: "",
    exited: once(child, "close").then(([code, signal]) => code ?? signal),
  };
  child.stdout.on("data", (chunk) => (started.stdout += chunk));
  child.stderr.on("data", (chunk) => (started.stderr += chunk));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await started.exited;
  });
  return started;
}

const TRACED_SKILL = `
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ask } from "skillwright";
import { z } from "zod";

async function work(name, { input, run }) {
  appendFileSync("calls.log", [run.id, name, process.pid].join(" ") + "\\n");
  if (name === input.blockAt) for (const end = Date.now() + input.blockMs; Date.now() < end; );
  await sleep(name === process.env.HANG_AT ? 1e9 : (input.waitMs ?? 0));
  return name === input.askAt ? ask({ question: "Which?", answer: z.number() }) : process.pid;
}

export default class Traced {
  name = "traced";
  description = "Use to see which process ran each step.";
  input = z.any();
  procedure = ["a", "b", "c", "d", "e"];
  a(step) { return work("a", step); }
  b(step) { return work("b", step); }
  c(step) { return work("c", step); }
  d(step) { return work("d", step); }
  e(step) { return work("e", step); }
}`;

/**
 * A project with a five-step skill, "traced", whose steps log each call and return their process's id.
 * Each script runs with `runtime` in scope.
 */
export function tracedProject(scripts: Record<string, string> = {}) {
  const prelude = `
    import { createRuntime } from "skillwright";
    import Traced from "./skills/traced/skill.js";
    const runtime = createRuntime({ skills: [Traced], lease: process.env.LEASE });`;
  const files = Object.entries({ "worker.js": "await runtime.startWorker(); console.log('ready');", ...scripts });
  const dir = tempProject({
    "skills/traced/skill.js": TRACED_SKILL,
    ...Object.fromEntries(files.map(([name, body]) => [name, `${prelude}\n${body}`])),
  });
  const log = join(dir, "calls.log");
  const calls = () =>
    (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [])
      .map((line) => line.split(" "))
      .map(([runId, step, pid]) => ({ runId, step, pid: Number(pid) }));
  return { dir, store: join(dir, ".skillwright/runs.db"), calls };
}
