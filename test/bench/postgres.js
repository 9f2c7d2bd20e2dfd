// The Postgres store's figures, against a server of its own: npm run bench -- postgres [direct|backlog|scaling|pickup]
import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { createRuntime } from "skillwright";
import { z } from "zod";
import { startPostgres } from "../support/postgres.js";

const CONCURRENCY = 64;
const WAIT_MS = 200;
const procedure = ["a", "b", "c", "d", "e"];
const Output = z.object({ text: z.string() });
const now = () => performance.timeOrigin + performance.now();

const skillOf = (name, step, steps = procedure) => ({
  name,
  description: `Use for ${name}.`,
  input: z.object({}),
  procedure: steps,
  ...Object.fromEntries(steps.map((each) => [each, step])),
});
const output = () => Output.parse({ text: "x".repeat(1000) });
const skills = [
  skillOf("quick", output),
  skillOf("waiting", () => sleep(WAIT_MS).then(output)),
  skillOf("stamp", () => void process.send({ startedAt: now() }), ["a"]),
];

async function inParallel(count, lanes, work) {
  let left = count;
  const lane = async () => {
    while (left-- > 0) await work();
  };
  await Promise.all(Array.from({ length: lanes }, lane));
}

async function timed(label, runs, work) {
  const [began, cpu] = [now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(cpu);
  const rate = Math.round((runs / (now() - began)) * 1000);
  console.log(`${label}: ${rate} runs/s, ${Math.round((user + system) / runs)} µs of Node's CPU each`);
}

async function withWorkers(count, store, work) {
  const workers = Array.from({ length: count }, () =>
    fork(import.meta.filename, ["worker"], { env: { STORE: store } }),
  );
  try {
    await Promise.all(workers.map((worker) => once(worker, "message")));
    return await work(workers);
  } finally {
    await Promise.all(workers.map((worker) => worker.kill() && once(worker, "exit")));
  }
}

const measures = {
  async direct(open) {
    const { runtime } = open();
    const run = async () => {
      const { status } = await runtime.runSkill("quick", { input: {} });
      if (status !== "success") throw new Error(status);
    };
    await inParallel(1000, CONCURRENCY, run);
    await timed(`runSkill, ${CONCURRENCY} at once`, 6000, () => inParallel(6000, CONCURRENCY, run));
  },

  async backlog(open) {
    const { runtime } = open();
    const runs = 6000;
    await inParallel(runs, CONCURRENCY, () => runtime.startSkill("quick", { input: {} }));
    await timed(`One worker on a backlog, ${CONCURRENCY} at once`, runs, () => runtime.workOnce());
  },

  async scaling(open) {
    const rates = [];
    for (const count of [1, 4]) {
      const { runtime, store } = open();
      const runs = count * CONCURRENCY * 10;
      await runtime.listRuns();
      const rate = await withWorkers(count, store, async (workers) => {
        const finish = async (total) => {
          let left = total;
          const done = new Promise((resolve) => {
            for (const worker of workers) worker.removeAllListeners("message").on("message", () => --left || resolve());
          });
          await inParallel(total, CONCURRENCY, () => runtime.startSkill("waiting", { input: {} }));
          await done;
        };
        // One run for each slot first, so that opening connections isn't timed.
        await finish(count * CONCURRENCY);
        const began = now();
        await finish(runs);
        return (runs / (now() - began)) * 1000;
      });
      rates.push(rate);
      console.log(
        `${count} × ${CONCURRENCY} workers' slots, five waits of ${WAIT_MS} ms a run: ${rate.toFixed(1)} runs/s`,
      );
    }
    console.log(`Four workers over one: ${(rates[1] / rates[0]).toFixed(2)}`);
  },

  async pickup(open) {
    const { runtime, store } = open();
    await runtime.listRuns();
    const times = await withWorkers(1, store, async ([worker]) => {
      const found = [];
      for (let run = 0; run < 200; run++) {
        await sleep(20 + Math.random() * 20);
        const started = new Promise((resolve) => {
          worker.removeAllListeners("message").on("message", ({ startedAt }) => startedAt && resolve(startedAt));
        });
        const began = now();
        await runtime.startSkill("stamp", { input: {} });
        found.push((await started) - began);
      }
      return found.sort((a, b) => a - b);
    });
    const at = (share) => times[Math.floor(times.length * share)].toFixed(1);
    console.log(`From calling startSkill to the first step in another process: p50 ${at(0.5)} ms, p95 ${at(0.95)} ms`);
  },
};

const chosen = process.argv.slice(2);
if (chosen[0] === "worker") {
  const runtime = createRuntime({ skills, store: process.env.STORE });
  runtime.subscribe(({ type, status }) => type === "run_settled" && status === "success" && process.send({}));
  await runtime.startWorker({ concurrency: CONCURRENCY });
  process.on("disconnect", () => process.exit()).send({});
} else {
  const server = await startPostgres();
  const runtimes = [];
  const open = () => {
    const store = `${server.url}?schema=bench_${runtimes.length}`;
    runtimes.push(createRuntime({ skills, store }));
    return { store, runtime: runtimes.at(-1) };
  };
  for (const name of chosen.length > 0 ? chosen : Object.keys(measures)) await measures[name](open);
  await Promise.all(runtimes.map((runtime) => runtime.close()));
}
