// The same features through the library, the command line, HTTP and MCP: median milliseconds, after one warm-up.
// The command line starts a process for each call, and the others stay up. Usage: interfaces.js [ROWS] [SKILLS]
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createRuntime } from "skillwright";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const CLI = join(ROOT, "dist/src/cli/main.js");
const REQUEST = "write last week's report";
const REPORT = "weekly_report_generator";
const MOST_CALLS = 200;
const ENOUGH_MS = 700;
const [rows = 10_000, manySkills = 500] = process.argv.slice(2).map(Number);
// No key reaches any interface, so none of them calls a model.
for (const name of Object.keys(process.env)) if (name !== "PATH") delete process.env[name];
const env = {
  ...process.env,
  HOME: join(tmpdir(), "no-home"),
  SKILLWRIGHT_TOKEN: "bench-token",
  SKILLWRIGHT_LOG: "silent",
};

function makeProject(skills) {
  const dir = mkdtempSync(join(tmpdir(), "skillwright-bench-"));
  for (const folder of ["node_modules", "data"]) mkdirSync(join(dir, folder));
  symlinkSync(ROOT, join(dir, "node_modules/skillwright"));
  symlinkSync(join(ROOT, "node_modules/zod"), join(dir, "node_modules/zod"));
  writeFileSync(join(dir, "package.json"), '{ "type": "module" }');
  for (let index = 0; index < skills; index++) {
    mkdirSync(join(dir, `skills/echo_${index}`), { recursive: true });
    const fields = `name = "echo_${index}"; description = "Use when a note of kind ${index} must be repeated."`;
    const code = `import { z } from "zod";
      export default class { ${fields}; input = z.object({}); procedure = ["echo"]; echo() { return 1; } }`;
    writeFileSync(join(dir, `skills/echo_${index}/skill.js`), code);
  }
  const day = (number) => new Date(Date.parse("2026-03-09") - (number % 700) * 864e5).toISOString().slice(0, 10);
  const lines = Array.from({ length: rows }, (_, row) => {
    const status = ["Done", "Done", "To Do", "In Progress", "Blocked"][row % 5];
    return [`APP-${row}`, `Fix order ${row}`, status, `dev-${row % 199}`, day(row), status === "Done" ? day(row) : ""];
  });
  writeFileSync(
    join(dir, "data/export.csv"),
    ["Issue key,Summary,Status,Assignee,Created,Resolved", ...lines].join("\n"),
  );
  return dir;
}

const command = async (cwd, ...args) =>
  (await promisify(execFile)(process.execPath, [CLI, ...args], { cwd, env, maxBuffer: 2 ** 28 })).stdout;

const INTERFACES = {
  library(projectDir) {
    const runtime = createRuntime({ projectDir });
    return {
      list: () => runtime.listSkills(),
      route: () => runtime.routeSkill(REQUEST),
      run: (name, input) => runtime.runSkill(name, { input, folders: [join(projectDir, "data")] }),
      close: () => runtime.close(),
    };
  },
  "command line"(cwd) {
    const json = async (...args) => JSON.parse(await command(cwd, ...args, "--json"));
    return {
      list: () => json("list"),
      // With no model to confirm its best match, the router may choose none, and then exits with 1.
      route: () => json("route", REQUEST).catch(({ stdout }) => JSON.parse(stdout)),
      run: (name, input) => json("run", name, "--input", JSON.stringify(input)),
    };
  },
  async HTTP(cwd) {
    const args = [CLI, "serve", "--port", "0", "--allow", "data"];
    const server = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
    const url = String((await once(server.stdout, "data"))[0]).trim();
    const headers = { authorization: `Bearer ${env.SKILLWRIGHT_TOKEN}` };
    const send = async (path, body) =>
      (await fetch(`${url}api/${path}`, { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) })).json();
    return {
      list: () => send("skills"),
      route: () => send("route", { request: REQUEST }),
      run: (name, input) => send(`skills/${name}/runs`, { input }),
      close: () => server.kill() && once(server, "close"),
    };
  },
  // MCP has no router. A large catalogue has its search instead, and its tool list is then short.
  async MCP(cwd) {
    const client = new Client({ name: "bench", version: "1" });
    const args = [CLI, "mcp", "--allow", "data"];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env }));
    const call = async (name, given) => (await client.callTool({ name, arguments: given })).structuredContent;
    const searches = (await client.listTools()).tools.some(({ name }) => name === "search_skills");
    return {
      list: searches ? undefined : () => client.listTools(),
      route: searches ? () => call("search_skills", { query: REQUEST }) : undefined,
      run: (name, input) => (searches ? call("run_skill", { name, input }) : call(name, input)),
      close: () => client.close(),
    };
  },
};

async function median(work, expected) {
  const first = JSON.stringify(await work());
  if (!first.includes(expected)) throw new Error(`Expected ${expected}, and got ${first.slice(0, 400)}`);
  const times = [];
  for (
    const end = performance.now() + ENOUGH_MS;
    times.length < 3 || (performance.now() < end && times.length < MOST_CALLS);
  ) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  return Number(times.sort((a, b) => a - b)[times.length >> 1].toPrecision(3));
}

const table = {};
for (const skills of [1, manySkills]) {
  const dir = makeProject(skills);
  const size = `${skills} own ${skills === 1 ? "skill" : "skills"}`;
  const outDir = join(dir, "data");
  const large = { source: join(outDir, "export.csv"), week: "2026-W10", timezone: "UTC", outDir };
  try {
    await command(dir, "sync");
    for (const [name, open] of Object.entries(INTERFACES)) {
      const { list, route, run, close } = await open(dir);
      const time = async (feature, work, expected = '"status":"success"') => {
        if (work) table[feature] = { ...table[feature], [name]: await median(work, expected) };
      };
      try {
        await time(`list, ${size}`, list, REPORT);
        await time(`route, ${size}`, route, REPORT);
        await time(`trivial run, ${size}`, () => run("echo_0", {}));
        if (skills > 1) continue;
        await time("report, sample", () => run(REPORT, { source: "sample", outDir }));
        await time(`report, ${rows} rows`, () => run(REPORT, large));
      } finally {
        await close?.();
      }
    }
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
console.table(table);
