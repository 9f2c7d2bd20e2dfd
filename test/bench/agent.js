// What the framework adds to a long agent, with a model that answers at once: npm run bench -- agent [TURNS...]
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { agent, createRuntime, tool } from "skillwright";
import { z } from "zod";

const ROUNDS = 5;
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [20, 200, 2000];
const lookUp = tool({
  name: "look_up",
  description: "Gives a record.",
  input: z.object({ id: z.number() }),
  run: ({ id }) => `${id} ${"x".repeat(1000)}`,
});
const skill = {
  name: "long",
  description: "Use to measure.",
  input: z.any(),
  procedure: ["work"],
  work: () => agent({ task: "Look them all up.", tools: [lookUp], answer: z.number(), maxTurns: 10_000 }),
};

/** Calls the tool on every turn, is away once before its last, then answers. */
function modelOf(turns) {
  let turn = 0;
  const usage = { inputTokens: 1, outputTokens: 1 };
  const reply = (fields) => ({ ok: true, text: "", toolCalls: [], temperature: null, usage, ...fields });
  return {
    nameFor: () => "instant",
    async generate({ tools }) {
      if (!tools) return reply({ text: "A summary." });
      if (++turn === turns) return { ok: false, code: "unavailable", message: "Away." };
      const call = turn < turns ? { name: "look_up", input: { id: turn } } : { name: "finish", input: { answer: 1 } };
      return reply({ toolCalls: [{ id: `call_${turn}`, ...call }] });
    },
  };
}

async function measure(turns) {
  const dir = mkdtempSync(join(tmpdir(), "skillwright-bench-"));
  const store = join(dir, "runs.db");
  const runtime = createRuntime({ skills: [skill], store, model: modelOf(turns) });
  await runtime.listRuns();
  const began = performance.now();
  const { runId } = await runtime.runSkill("long", { input: {} });
  const failed = performance.now();
  const { status } = await runtime.retry(runId);
  const resumeMs = performance.now() - failed;
  const { agent: tally } = (await runtime.getRun(runId)).steps.at(-1);
  if (status !== "success" || tally.turns !== turns) throw new Error(`${status} after ${tally.turns} turns`);
  await runtime.close();
  const { size } = statSync(store);
  rmSync(dir, { recursive: true });
  return { runMs: failed - began, resumeMs, storeKb: size / 1024, compactions: tally.compactions };
}

await measure(20);
const rows = [];
for (const turns of sizes) {
  const samples = [];
  while (samples.length < ROUNDS) samples.push(await measure(turns));
  const median = (key) => samples.map((each) => each[key]).sort((a, b) => a - b)[ROUNDS >> 1];
  const figures = Object.keys(samples[0]).map((key) => [key, Number(median(key).toFixed(1))]);
  rows.push({ turns, msPerTurn: Number((median("runMs") / turns).toFixed(2)), ...Object.fromEntries(figures) });
}
console.table(rows);
