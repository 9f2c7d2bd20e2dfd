// Starting runs, `health` and `runs` with a million runs stored, against an empty store.
// Usage: npm run bench -- million [--runs 1000000] [--skills 20] [--postgres]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { z } from "zod";
import { createRuntime } from "../../dist/src/index.js";
import { openStore } from "../../dist/src/store/open.js";
import { startPostgres } from "../support/postgres.js";

const CLI = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));
const { values: flags } = parseArgs({
  options: {
    runs: { type: "string", default: "1000000" },
    skills: { type: "string", default: "20" },
    postgres: { type: "boolean" },
  },
});
const [RUNS, SKILLS] = [Number(flags.runs), Number(flags.skills)];

const dir = mkdtempSync(join(tmpdir(), "skillwright-million-"));
process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
mkdirSync(join(dir, "skills"));
writeFileSync(join(dir, "package.json"), "{}");
const server = flags.postgres ? await startPostgres() : undefined;
const storeNamed = (name) => (server ? `${server.url}?schema=${name}` : join(dir, `${name}.db`));

const skill = (name, version = "1") => ({
  ...{ name, version, description: "Use to measure.", input: z.object({ text: z.string() }) },
  ...{ procedure: ["a", "b", "c"], a: () => 1, b: () => 2, c: () => 3 },
});
const skills = [skill("skill_0"), skill("skill_1"), skill("skill_2"), skill("skill_2", "2")];
const open = (name) =>
  createRuntime({ skills, store: storeNamed(name), rollouts: { skill_2: { canary: "2", percent: 10 } } });

/** All within the last 13 days, so that `health` must count every one. Each has a key, 200 bytes of input and three steps. */
async function fill() {
  const { database } = await openStore(storeNamed("full"), 10_000);
  const span = 13 * 86_400_000;
  const time = `(${Date.now() - span} + CAST(i AS BIGINT) * ${span} / ${RUNS})`;
  const id = "'00' || (1000000000 + i)";
  for (let from = 0; from < RUNS; from += 100_000) {
    const numbers = `WITH RECURSIVE n (i) AS (SELECT ${from} UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ${Math.min(from + 100_000, RUNS)})`;
    await database.write(
      [
        `${numbers} INSERT INTO runs (id, skill, version, tenant, key, root_id, status, created_at, finished_at,
           duration_ms, tokens, decisions, fallbacks, questions, pin, setting, input, outcome)
         SELECT ${id}, 'skill_' || (i % ${SKILLS}), '1', 'tenant-' || (i % 47), 'key-' || (i % 1009) || '-' || i, ${id},
           CASE WHEN i % 31 = 0 THEN 'failed' ELSE 'success' END, ${time}, ${time}, (i % 977) * 1.37, 400 + i % 300, 1,
           CASE WHEN i % 53 = 0 THEN 1 ELSE 0 END, CASE WHEN i % 41 = 0 THEN 1 ELSE 0 END, ?, ?, ?, ? FROM n`,
        JSON.stringify({ skill: "skill_0", version: "1", steps: ["a", "b", "c"], services: [] }),
        JSON.stringify({ trigger: { kind: "library" }, cwd: dir }),
        JSON.stringify({ text: "x".repeat(190) }),
        JSON.stringify({ fromSteps: { a: "a", b: "b", c: "c" } }),
      ],
      [
        `${numbers} INSERT INTO steps (run_id, seq, name, status, started_at, duration_ms, attempts, output)
         SELECT ${id}, seq, name, 'done', ${time}, 0.1, 1, '1' FROM n
         CROSS JOIN (SELECT 0 AS seq, 'a' AS name UNION ALL SELECT 1, 'b' UNION ALL SELECT 2, 'c') AS three`,
      ],
    );
  }
  await database.close();
  if (!server) return;
  // What autovacuum does within minutes of so many writes.
  const client = new (await import("pg")).Client(server.url);
  await client.connect();
  await client.query("VACUUM ANALYZE");
  await client.query("CHECKPOINT");
  await client.end();
}

async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

let keys = 0;
const context = () => ({ input: { text: "x" }, key: `new-${keys++}` });
const alone = (method, name) => (runtime) => runtime[method](name, context());
const together = (name) => (runtime) =>
  Promise.all(
    Array.from({ length: 100 }, async () => {
      for (let count = 0; count < 20; count++) await runtime.runSkill(name, context());
    }),
  );

console.log(`Filling a store with ${RUNS} runs of ${SKILLS} skills: ${Math.round((await timed(fill)) / 1000)} s`);
const runtimes = { empty: open("empty"), full: open("full") };
for (const runtime of Object.values(runtimes)) {
  const { runId } = await runtime.runSkill("skill_1", context());
  await runtime.addLesson({ text: "Check the totals before you answer.", runs: [runId] });
}

const rows = [];
for (const [what, count, work] of [
  ["run, one at a time", 1, alone("runSkill", "skill_0")],
  ["run, 100 at a time", 2000, together("skill_0")],
  ["the same with a lesson", 2000, together("skill_1")],
  ["the same with a 10% canary", 2000, together("skill_2")],
  ["start, one at a time", 1, alone("startSkill", "skill_0")],
]) {
  // The stores take turns, so that a busy disk slows both alike.
  const times = { empty: [], full: [] };
  for (let round = 0; round < (count === 1 ? 2000 : 25); round++) {
    for (const name of round % 2 ? ["empty", "full"] : ["full", "empty"])
      times[name].push((await timed(() => work(runtimes[name]))) / count);
  }
  const [empty, full] = [median(times.empty), median(times.full)];
  rows.push({
    what,
    "empty (ms a run)": +empty.toFixed(3),
    "full (ms a run)": +full.toFixed(3),
    ratio: +(full / empty).toFixed(2),
  });
}
console.table(rows);

const { full } = runtimes;
const command =
  (...args) =>
  () =>
    execFileSync(process.execPath, [CLI, ...args], {
      cwd: dir,
      env: { ...process.env, SKILLWRIGHT_STORE: storeNamed("full") },
    });
const counted = (await full.health()).skills
  .flatMap(({ versions }) => versions)
  .reduce((sum, { runs }) => sum + runs, 0);
console.log(`health counts ${counted} runs`);
const reads = [];
for (const [what, work] of [
  ["health()", () => full.health()],
  ["health({ tenant })", () => full.health({ tenant: "tenant-3" })],
  ["listRuns()", () => full.listRuns()],
  ["listRuns({ status })", () => full.listRuns({ status: "failed" })],
  ["listRollouts()", () => full.listRollouts()],
  ["learnLessons()", () => full.learnLessons()],
  ["skillwright health", command("health")],
  ["skillwright runs", command("runs")],
]) {
  const times = [];
  for (let round = 0; round < 3; round++) times.push(await timed(work));
  reads.push({ what, "median (ms)": Math.round(median(times)) });
}
console.table(reads);
await Promise.all(Object.values(runtimes).map((runtime) => runtime.close()));
await server?.remove();
