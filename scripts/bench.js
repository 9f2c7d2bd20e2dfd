// npm run bench [-- NAME ARGS...] runs test/bench/NAME.js; by default, the comparison with the peers.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";

const args = process.argv.slice(2);
const name = args[0] && !args[0].startsWith("-") ? args.shift() : "peers";
const run = (command, commandArgs, options) => {
  const { status } = spawnSync(command, commandArgs, { stdio: "inherit", ...options });
  if (status !== 0) process.exit(status ?? 1);
};

if (name === "peers" && !existsSync("test/bench/node_modules/@mastra"))
  run("npm ci", [], { cwd: "test/bench", shell: true });

const installed = "test/bench/node_modules/skillwright";
rmSync(installed, { recursive: true, force: true });
mkdirSync("test/bench/node_modules", { recursive: true });
// Beside the peers it is a copy, so that it shares one zod with the benchmark, as it does once installed.
if (name === "peers")
  for (const path of ["package.json", "dist"]) cpSync(path, `${installed}/${path}`, { recursive: true });
else symlinkSync(process.cwd(), installed, "junction");

run(process.execPath, [`test/bench/${name}.js`, ...args]);
