// The commands that read a project's skills. Usage: npm run bench -- catalog [SKILLS], by default 1,000.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const size = Number(process.argv[2] ?? 1000);
const dir = mkdtempSync(join(tmpdir(), "skillwright-bench-"));
for (const folder of ["node_modules", "cache"]) mkdirSync(join(dir, folder));
symlinkSync(root, join(dir, "node_modules/skillwright"));
symlinkSync(join(root, "node_modules/zod"), join(dir, "node_modules/zod"));
writeFileSync(join(dir, "package.json"), '{ "type": "module" }');
const triage = readFileSync(join(root, "test/support/triage.ts"), "utf8");
const source = triage.replace("evidence: clean,", '$& fallback: { severity: "low" },');
for (let at = 0; at < size; at++) {
  mkdirSync(join(dir, `skills/triage_${at}`), { recursive: true });
  writeFileSync(join(dir, `skills/triage_${at}/skill.ts`), source.replace("ticket_triage", `triage_${at}`));
}

// tsx keeps what it has compiled under TMPDIR, so the first sync starts with nothing.
const env = { PATH: process.env.PATH, HOME: dir, TMPDIR: join(dir, "cache") };
const commands = {
  "sync, first": ["sync"],
  "sync, again": ["sync"],
  list: ["list"],
  "route, no model": ["route", "triage this ticket"],
  "run one": ["run", "triage_0", "--text", "hello"],
  "--help": ["--help"],
};
try {
  const rows = Object.entries(commands).map(([command, args]) => {
    const began = performance.now();
    execFileSync(process.execPath, [join(root, "dist/src/cli/main.js"), ...args], {
      cwd: dir,
      env,
      maxBuffer: 2 ** 28,
    });
    return { command, skills: size, ms: Math.round(performance.now() - began) };
  });
  console.table(rows);
} finally {
  rmSync(dir, { recursive: true });
}
