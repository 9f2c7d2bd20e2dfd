import { spawnSync } from "node:child_process";
import { appendFileSync, chmodSync, cpSync, rmSync } from "node:fs";
import { resolve } from "node:path";

rmSync("dist", { recursive: true, force: true });
const { status } = spawnSync("tsc", { stdio: "inherit", shell: true });
if (status !== 0) process.exit(status ?? 1);

// Templates, samples and the index sit beside the code that reads them, in dist as in the source.
for (const folder of ["src", "skills", "index"]) {
  cpSync(folder, `dist/${folder}`, { recursive: true, filter: (path) => !/(?<!\.d)\.ts$/.test(path) });
}
chmodSync("dist/src/cli/main.js", 0o755);

// The bundled skills get an index and a type map of their own, and whoever imports the package gets that map.
const { sync } = await import("../dist/src/catalog/sync.js");
const errors = (await sync(resolve("dist"))).problems.filter(({ level }) => level === "error");
for (const { message } of errors) console.error(message);
if (errors.length > 0) process.exit(1);
appendFileSync("dist/src/index.d.ts", 'import "../index/skills.js";\n');
