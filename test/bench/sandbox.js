// The time that one command takes in each sandbox: npm run bench -- sandbox [ROUNDS]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openSandbox } from "skillwright/sandbox";

const rounds = Number(process.argv[2] ?? 9);
const workspace = mkdtempSync(join(tmpdir(), "skillwright-bench-"));
const medians = {};
for (const kind of ["native", "portable"]) {
  const sandbox = await openSandbox({ workspace, kind });
  medians[kind] = {};
  for (const command of ["echo 1", "python3 -c 'print(1)'", "node -e 'console.log(1)'"]) {
    const times = [];
    for (let round = 0; round < rounds; round++) {
      const began = performance.now();
      const { stdout, stderr } = await sandbox.run(command);
      if (stdout !== "1\n") throw new Error(stderr);
      times.push(performance.now() - began);
    }
    medians[kind][command] = Math.round(times.sort((a, b) => a - b)[rounds >> 1]);
  }
}
rmSync(workspace, { recursive: true });
console.log("Median milliseconds for one command:");
console.table(medians);
