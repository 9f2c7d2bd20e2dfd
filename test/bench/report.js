// The weekly report on large exports, against csv-parse alone on the same file.
// Each measurement is a fresh process, and the best of three. Usage: report.js [ROWS...]
import { execFileSync } from "node:child_process";
import { createWriteStream, mkdtempSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";

const ROUNDS = 3;
const HOUR = 3_600_000;
const END = Date.parse("2026-03-09T06:00Z");
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const HEADER = "Issue key,Summary,Issue Type,Status,Priority,Resolution,Assignee,Created,Updated,Resolved,Due date";

// "narrow" is the hard case: the report needs every cell. "wide" is like Jira's export of all fields.
const SHAPES = {
  narrow: { header: "", cells: "" },
  wide: {
    header: `,Description${Array.from({ length: 60 }, (_, index) => `,Custom field (F${index})`).join("")}`,
    cells: `,"Steps, as reported:\n1. Open the ""orders"" page.\n2. Wait for the list to load."${",,,some value".repeat(20)}`,
  },
};

const TASKS = {
  async "csv-parse"(file) {
    const { parse } = await import("csv-parse/sync");
    return async () => parse(readFileSync(file)).length - 1;
  },
  async report(file) {
    const { createRuntime } = await import("skillwright");
    const { default: Report } = await import("../../dist/skills/weekly_report_generator/skill.js");
    const { scriptedModel } = await import("skillwright/testing");
    const dir = mkdtempSync(`${file}-run-`);
    const model = scriptedModel(() => ({ answer: { summary: "Start with the blocked work.", grades: [] } }));
    const runtime = createRuntime({ skills: [Report], store: join(dir, "runs.db"), model });
    return async () => {
      const input = { source: file, week: "2026-W10", timezone: "Europe/Berlin", outDir: dir };
      const result = await runtime.runSkill("weekly_report_generator", { input });
      return result.error?.code ?? result.artifacts.totals.records;
    };
  },
};

function jiraDate(time) {
  const date = new Date(time);
  const [hour, minute] = [date.getUTCHours(), String(date.getUTCMinutes()).padStart(2, "0")];
  return `${date.getUTCDate()}/${MONTHS[date.getUTCMonth()]}/${date.getUTCFullYear() % 100} ${hour % 12 || 12}:${minute} ${hour < 12 ? "AM" : "PM"}`;
}

function* exportOf(rows, { header, cells }) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const pick = (list) => list[Math.floor(random() * list.length)];
  yield `${HEADER}${header}\n`;
  for (let row = 1; row <= rows; row++) {
    const created = END - random() * 730 * 24 * HOUR;
    const updated = jiraDate(Math.min(END, created + random() * 700 * HOUR));
    const status = pick(["Done", "Done", "Done", "Done", "Done", "Closed", "To Do", "To Do", "In Progress", "Blocked"]);
    const resolution = { Done: "Done", Closed: "Won't Do" }[status] ?? "";
    const title = `${pick(["Fix", "Add", "Speed up"])} ${pick(["the order list", "refunds", "sign-in"])} for customer ${row}`;
    const person = random() < 0.1 ? "" : `dev-${Math.floor(random() * 200)}`;
    const due = random() < 0.3 ? jiraDate(created + 500 * HOUR) : "";
    const middle = [pick(["Bug", "Task"]), status, pick(["Low", "Medium", "High", "Highest"]), resolution, person];
    yield `${[`APP-${row}`, title, ...middle, jiraDate(created), updated, resolution && updated, due]}${cells}\n`;
  }
}

async function measureHere(task, file) {
  const work = await TASKS[task](file);
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const [ms, { user, system }] = [performance.now() - began, process.cpuUsage(cpuBefore)];
  console.log(JSON.stringify({ result, ms, cpu: (user + system) / 1000, mb: process.resourceUsage().maxRSS / 1024 }));
}

const measure = (task, file) =>
  JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), task, file]));

async function compare(sizes) {
  const dir = mkdtempSync(join(tmpdir(), "skillwright-bench-"));
  const file = join(dir, "export.csv");
  const table = [];
  try {
    for (const [shape, extra] of Object.entries(SHAPES)) {
      for (const rows of sizes) {
        await pipeline(exportOf(rows, extra), createWriteStream(file));
        const rounds = Array.from({ length: ROUNDS }, () => [measure("csv-parse", file), measure("report", file)]);
        if (rounds.flat().some(({ result }) => result !== rows)) throw new Error(`Wrong: ${JSON.stringify(rounds)}`);
        const [peer, own] = [0, 1].map((side) => rounds.map((round) => round[side]).sort((a, b) => a.ms - b.ms)[0]);
        table.push({
          shape,
          rows,
          "file MB": Math.round(statSync(file).size / 2 ** 20),
          "csv-parse ms": Math.round(peer.ms),
          "report ms": Math.round(own.ms),
          ratio: Number((own.ms / peer.ms).toFixed(2)),
          "CPU ratio": Number((own.cpu / peer.cpu).toFixed(2)),
          "csv-parse peak MB": Math.round(peer.mb),
          "report peak MB": Math.round(own.mb),
        });
      }
    }
    console.table(table);
    writeFileSync(file, `${HEADER}\n`);
    truncateSync(file, 2 ** 30);
    const { result, ms } = measure("report", file);
    console.log(`A 1 GB file: ${result} after ${Math.round(ms)} ms.`);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

const [first, ...rest] = process.argv.slice(2);
if (first in TASKS) await measureHere(first, rest[0]);
else await compare(first ? [first, ...rest].map(Number) : [10_000, 100_000, 200_000]);
