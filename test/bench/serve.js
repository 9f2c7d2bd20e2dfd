// `serve load [SECONDS] [CLIENTS]`: concurrent clients on `skillwright serve`, with its memory over time.
// `serve pages [RUNS] [FOLDER]`: each console page's time over a full store. A given folder is kept.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createRuntime } from "skillwright";
import { scriptedModel, settableClock } from "skillwright/testing";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TOKEN = "bench-token-0123456789";
const SKILL = `
import { ask, decide, decision } from "skillwright";
import { z } from "zod";
export default class Triage {
  name = "ticket_triage";
  description = "Use when a new support ticket needs a severity.";
  input = z.object({ text: z.string() });
  procedure = ["clean", "rate", "confirm"];
  clean({ input }) { if (input.text === "") throw new Error("The ticket is empty."); return input.text.trim(); }
  rate({ clean }) {
    const answer = z.object({ severity: z.enum(["low", "high"]) });
    if (!clean.includes("?")) return { severity: clean.includes("pay") ? "high" : "low" };
    return decide({ criteria: "high: customers cannot pay. Anything else: low.", evidence: clean, answer });
  }
  confirm({ rate }) { return rate.severity === "high" && ask({ question: "Page on-call?", answer: z.boolean() }); }
}
decision()(Triage.prototype, "rate");`;
// Loaded into the server, so that it can be asked for its memory after a full collection.
const PROBE = `process.on("message", () => { const { rss } = process.memoryUsage(); gc(); process.send({ rss, heap: process.memoryUsage().heapUsed }); });`;

const [mode = "load", first, second] = process.argv.slice(2);
const kept = mode === "pages" && second;
const dir = kept || mkdtempSync(join(tmpdir(), "skillwright-bench-"));
for (const folder of ["skills/ticket_triage", "node_modules"]) mkdirSync(join(dir, folder), { recursive: true });
writeFileSync(join(dir, "package.json"), '{ "type": "module" }');
writeFileSync(join(dir, "skills/ticket_triage/skill.js"), SKILL);
writeFileSync(join(dir, "probe.js"), PROBE);
symlinkSync(ROOT, join(dir, "node_modules/skillwright"));
symlinkSync(join(ROOT, "node_modules/zod"), join(dir, "node_modules/zod"));

const sampleRun = mode === "pages" && (await fill(Number(first ?? 100_000)));
const args = ["--expose-gc", "--import", "./probe.js", join(ROOT, "dist/src/cli/main.js"), "serve", "--port", "0"];
const env = { PATH: process.env.PATH, SKILLWRIGHT_TOKEN: TOKEN };
const server = spawn(process.execPath, args, { cwd: dir, env, stdio: ["ignore", "pipe", "inherit", "ipc"] });
const url = String((await once(server.stdout, "data"))[0]).trim();
const agent = new Agent({ keepAlive: true, maxFreeSockets: 1000 });
const signedIn = await fetch(`${url}?token=${TOKEN}`, { redirect: "manual" });
const headers = { authorization: `Bearer ${TOKEN}`, cookie: signedIn.headers.get("set-cookie").split(";")[0] };
try {
  await (mode === "pages" ? pages() : load(Number(first ?? 60), Number(second ?? 200)));
} finally {
  agent.destroy();
  server.kill();
  await once(server, "close");
  if (!kept) rmSync(dir, { recursive: true });
}

async function send(path, body) {
  const outgoing = request(url + path, { agent, headers, method: body ? "POST" : "GET" });
  const [response] = await once(outgoing.end(body && JSON.stringify(body)), "response");
  const text = Buffer.concat(await response.toArray()).toString();
  if (response.statusCode >= 300) throw new Error(`${path}: ${response.statusCode} ${text.slice(0, 200)}`);
  return text;
}

function quantile(times, share) {
  return times.toSorted((a, b) => a - b)[Math.floor(times.length * share)].toFixed(1);
}

async function load(seconds, clients) {
  const [times, errors] = [[], []];
  const timed = async (path, body, expected = "") => {
    const began = performance.now();
    const text = await send(path, body);
    times.push(performance.now() - began);
    if (!text.includes(expected)) throw new Error(`${path} gave ${text.slice(0, 200)}`);
    return text;
  };
  const start = async (text, query, expected) =>
    JSON.parse(await timed(`api/skills/ticket_triage/runs${query}`, { input: { text } }, expected)).runId;
  const success = '"status":"success"';
  const visits = [
    () => timed("api/skills", undefined, "ticket_triage"),
    async () => timed(`api/runs/${await start("Slow page", "", success)}`, undefined, success),
    async () => timed(`api/runs/${await start("Slow page", "?wait=false")}/events`, undefined, success),
    async () => timed(`api/runs/${await start("Cannot pay", "", "need_human_input")}/answer`, { value: true }, success),
    () => timed("runs", undefined, "</html>"),
  ];
  const end = performance.now() + seconds * 1000;
  const client = async (_, turn) => {
    while (performance.now() < end) await visits[turn++ % visits.length]().catch((error) => errors.push(error));
  };
  const running = Promise.all(Array.from({ length: clients }, client));
  for (let sample = 1; sample <= 6; sample++) {
    await new Promise((resolve) => setTimeout(resolve, end - (seconds * 1000 * (6 - sample)) / 6 - performance.now()));
    server.send("memory");
    const [{ rss, heap }] = await once(server, "message");
    const [rssMb, heapMb] = [rss, heap].map((bytes) => (bytes / 2 ** 20).toFixed(0));
    console.log(`${(sample * seconds) / 6} s: ${times.length} requests, rss ${rssMb} MB, live heap ${heapMb} MB`);
  }
  await running;
  console.log(`${clients} clients: ${(times.length / seconds).toFixed(0)} requests a second, ${errors.length} errors`);
  console.log(`p50 ${quantile(times, 0.5)} ms, p99 ${quantile(times, 0.99)} ms`);
  if (errors.length > 0) throw errors[0];
}

/** Spreads runs over the last two weeks, with some failed, waiting and decided by a scripted model. */
async function fill(total) {
  const clock = settableClock(new Date());
  const model = scriptedModel(() => ({ answer: { severity: "low" }, reason: "Nobody is kept from paying." }));
  const runtime = createRuntime({ projectDir: dir, clock, model });
  const texts = ["", "Cannot pay", "Is the export slow?"];
  for (let done = 0; done < total; done += 500) {
    clock.set(new Date(Date.now() - 13.5 * 864e5 * (1 - done / total) ** 1.3));
    const run = (_, index) => runtime.runSkill("ticket_triage", { input: { text: texts[index % 50] ?? "Slow page" } });
    await Promise.all(Array.from({ length: 500 }, run));
  }
  const { runId } = await runtime.runSkill("ticket_triage", { input: { text: "Why is the search slow?" } });
  await runtime.close();
  return runId;
}

async function pages() {
  const lists = ["", "runs", "runs?status=failed", "runs?status=success&skill=ticket_triage", "runs?tenant=nobody"];
  const skills = ["skills", "skills/ticket_triage", "skills/ticket_triage/health"];
  for (const path of [...lists, `runs/${sampleRun}`, ...skills, "schedules", "route"]) {
    const times = [];
    while (times.length < 7) {
      const began = performance.now();
      await send(path);
      times.push(performance.now() - began);
    }
    console.log(`/${path}: first ${times[0].toFixed(1)} ms, median ${quantile(times, 0.5)} ms`);
  }
}
