// The same five-step job in Skillwright and its peers: fresh processes, alternating order, medians.
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import pg from "pg";
import { startPostgres } from "../support/postgres.js";

const { values: options } = parseArgs({
  options: { rounds: { type: "string", default: "5" }, only: { type: "string" } },
});
const MEASURE = fileURLToPath(new URL("peers/measure.js", import.meta.url));
const NO_TELEMETRY = { MASTRA_TELEMETRY_DISABLED: "1", LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false" };
const ON_SQLITE = ["skillwright", "langgraph", "mastra"].map((name) => [name, "sqlite"]);
const ON_POSTGRES = ["skillwright", "langgraph", "mastra", "dbos"].map((name) => [name, "postgres"]);
const FLOOR = ["floor", "sqlite"];

const TRIALS = {
  sqlite: {
    measure: "concurrent",
    entrants: ON_SQLITE,
    figures: {
      runsPerSecond: "SQLite, 64 at once (runs/s)",
      equalWorkMegabytes: "Peak memory under that load, over the first 2,000 runs (MB)",
      equalTimeMegabytes: "Peak memory after four seconds more (MB)",
    },
  },
  serial: {
    measure: "serial",
    entrants: [...ON_SQLITE, FLOOR],
    figures: { medianMs: "SQLite, one at a time, p50 (ms)" },
  },
  postgres: {
    measure: "concurrent",
    entrants: ON_POSTGRES,
    figures: { runsPerSecond: "Postgres, 64 at once (runs/s)" },
  },
  start: {
    measure: "first",
    entrants: [...ON_SQLITE, FLOOR],
    figures: { firstResultMs: "Process start to first result (ms)" },
  },
  stored: {
    measure: "stored",
    env: { LARGE_OUTPUT: "1" },
    entrants: [...ON_SQLITE, ["dbos", "postgres"], FLOOR],
    figures: { megabytesPerRun: "Stored for a run with a 1 MB early output (MB)" },
  },
};

let postgres;

async function query(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(sql).finally(() => client.end());
}

const newStore = {
  async sqlite() {
    const dir = mkdtempSync(join(tmpdir(), "skillwright-bench-"));
    const bytes = () => readdirSync(dir).reduce((sum, name) => sum + statSync(join(dir, name)).size, 0);
    return { location: join(dir, "runs.db"), bytes, remove: () => rmSync(dir, { recursive: true }) };
  },
  async postgres() {
    postgres ??= await startPostgres();
    await query(postgres.url, "CREATE DATABASE bench");
    const location = Object.assign(new URL(postgres.url), { pathname: "/bench" }).href;
    const tables = "SELECT sum(pg_total_relation_size(relid)) AS bytes FROM pg_stat_user_tables";
    const bytes = async () => Number((await query(location, tables)).rows[0].bytes);
    return { location, bytes, remove: () => query(postgres.url, "DROP DATABASE bench WITH (FORCE)") };
  },
};

async function measure(trial, [contender, kind]) {
  const store = await newStore[kind]();
  try {
    const env = { ...process.env, ...NO_TELEMETRY, ...trial.env };
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [MEASURE, contender, trial.measure, store.location],
      { env },
    );
    const result = JSON.parse(stdout.trim().split("\n").at(-1));
    return result.runs ? { megabytesPerRun: (await store.bytes()) / result.runs / 1e6 } : result;
  } finally {
    await store.remove();
  }
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const round = (number) => Number(number.toPrecision(3));

function report(title, figure, samples) {
  const { skillwright, floor, ...peers } = Object.fromEntries(
    [...samples].map(([name, results]) => [name, median(results.map((result) => result[figure]))]),
  );
  const moreIsBetter = figure === "runsPerSecond";
  const best = (moreIsBetter ? Math.max : Math.min)(...Object.values(peers));
  console.log(`\n${title}`);
  for (const [name, results] of samples) {
    const all = results.map((result) => result[figure]);
    console.log(
      `  ${name.padEnd(12)}${String(round(median(all))).padStart(8)}   (${round(Math.min(...all))} to ${round(Math.max(...all))})`,
    );
  }
  console.log(
    `  ${round(skillwright / best)} times the best peer's figure${floor ? `, ${round(skillwright / floor)} times the floor` : ""}`,
  );
}

console.log(
  `Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}, medians of ${options.rounds} rounds`,
);
try {
  for (const name of options.only?.split(",") ?? Object.keys(TRIALS)) {
    const trial = TRIALS[name];
    const samples = new Map(trial.entrants.map(([contender]) => [contender, []]));
    for (let turn = 0; turn < Number(options.rounds); turn++) {
      for (const entrant of turn % 2 ? trial.entrants.toReversed() : trial.entrants) {
        samples.get(entrant[0]).push(await measure(trial, entrant));
      }
    }
    for (const [figure, title] of Object.entries(trial.figures)) report(title, figure, samples);
  }
} finally {
  await postgres?.remove();
}
