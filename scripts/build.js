import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, rmSync } from "node:fs";

rmSync("dist", { recursive: true, force: true });
const { status } = spawnSync("tsc", { stdio: "inherit", shell: true });
if (status !== 0) process.exit(status ?? 1);

// Templates, samples and the index sit beside the code that reads them, in dist as in the source.
for (const folder of ["src", "skills", "index"]) {
  cpSync(folder, `dist/${folder}`, { recursive: true, filter: (path) => !/(?<!\.d)\.ts$/.test(path) });
}
chmodSync("dist/src/cli/main.js", 0o755);
