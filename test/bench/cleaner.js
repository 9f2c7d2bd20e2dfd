// data_cleaner through the command line on generated files: time and peak memory beside the file's size.
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("cli/main.js", import.meta.resolve("skillwright")));
const REPORT_PEAK = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';
const REGIONS = ["North", "South", "East", "West", ""];

function line(n) {
  const amount = n % 17 ? (((n * 7919) % 1e6) / 100).toFixed(2) : "";
  const comment = `"Order ${n}, ${"as agreed on the phone, deliver to the side door. ".repeat(1 + (n % 16))}"`;
  return `${String(n).padStart(9, "0")},9007199254${1e8 + n},2026-03-${10 + (n % 19)},${REGIONS[n % 5]},${n % 11 || ""},${amount},${comment}\n`;
}

const dir = mkdtempSync(join(tmpdir(), "skillwright-bench-"));
try {
  for (const rows of [100, 100_000, 1_000_000]) {
    const source = join(dir, `${rows}.csv`);
    appendFileSync(source, "order_id,account,ordered,region,quantity,amount,comment\n");
    // Every twentieth row repeats the one before.
    for (let from = 0; from < rows; from += 100) {
      appendFileSync(source, Array.from({ length: 100 }, (_, n) => line(from + n - Number(n % 20 === 19))).join(""));
    }
    const began = performance.now();
    const args = [
      ...process.execArgv,
      "--import",
      REPORT_PEAK,
      CLI,
      "run",
      "data_cleaner",
      "--source",
      source,
      "--json",
    ];
    const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: dir, encoding: "utf8" });
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    const [file, peak] = [statSync(source).size / 2 ** 20, Number(stderr) / 1024].map(Math.round);
    console.log(
      `${rows} rows, ${file} MB: ${seconds} s, peak ${peak} MB, ${JSON.parse(stdout).artifacts.after.rows} rows kept`,
    );
  }
} finally {
  rmSync(dir, { recursive: true });
}
