// How often, and how soon, a 10% canary is rolled back. Every run goes through a real runtime, and is seeded.
// Usage: npm run bench -- canary [TRIALS]
import { createHash } from "node:crypto";
import { z } from "zod";
import { createRuntime, stop } from "../../dist/src/index.js";

const TRIALS = Number(process.argv[2] ?? 200);
const RUNS = 2000;
const AT_A_TIME = 50;

const chance = (text) => createHash("sha256").update(text).digest().readUInt32BE() / 2 ** 32;

/** How many runs the canary got before it was rolled back, if it was. */
async function trial(seed, rates) {
  let canaryRuns = 0;
  const skills = rates.map((rate, index) => ({
    ...{ name: "job", version: `${index + 1}`, description: "Use to measure.", input: z.string(), procedure: ["work"] },
    work({ input }) {
      canaryRuns += index;
      return chance(input) < rate ? stop({ status: "failed" }) : null;
    },
  }));
  const runtime = createRuntime({ skills, store: ":memory:", rollouts: { job: { canary: "2", percent: 10 } } });
  for (let from = 0; from < RUNS; from += AT_A_TIME) {
    const keys = Array.from({ length: AT_A_TIME }, (_, index) => `${seed}-${from + index}`);
    await Promise.all(keys.map((key) => runtime.runSkill("job", { input: key, key })));
  }
  const [{ state }] = await runtime.listRollouts();
  await runtime.close();
  return state === "rolled_back" ? canaryRuns : undefined;
}

const rows = [];
for (const rates of [
  [0.05, 0.05],
  [0.3, 0.3],
  [0.05, 0.15],
  [0.05, 0.25],
  [0.05, 1],
]) {
  const trials = rates[0] === rates[1] ? TRIALS : Math.ceil(TRIALS / 10);
  const after = [];
  for (let seed = 0; seed < trials; seed++) after.push(await trial(`${rates}-${seed}`, rates));
  const rolledBack = after.filter(Boolean).sort((a, b) => a - b);
  const [stable, canary] = rates;
  rows.push({
    stable,
    canary,
    trials,
    "rolled back": rolledBack.length,
    "median canary runs before": rolledBack[rolledBack.length >> 1],
  });
}
console.log(`Failure rates, with ${RUNS} runs a trial`);
console.table(rows);
