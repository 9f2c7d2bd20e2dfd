import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { node, ROOT, writeFiles } from "./project.js";

/** Type-checks a project strictly, and gives the compiler's errors, one to a line. */
export async function typeErrors(dir: string, options = {}) {
  const types = join(dir, "node_modules/@types");
  if (!existsSync(types)) symlinkSync(join(ROOT, "node_modules/@types"), types);
  const strict = { strict: true, noImplicitOverride: true, noEmit: true, skipLibCheck: true };
  const compilerOptions = { ...strict, target: "es2022", module: "nodenext", types: ["node"], ...options };
  writeFiles(dir, { "tsconfig.json": JSON.stringify({ compilerOptions }) });
  const { stdout, stderr } = await node(dir, [join(ROOT, "node_modules/typescript/bin/tsc"), "--pretty", "false"]);
  return `${stdout}${stderr}`.split(/\n(?=\S)/).filter(Boolean);
}
