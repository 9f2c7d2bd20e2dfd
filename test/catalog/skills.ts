import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cli, ROOT } from "../support/project.js";

export const TRIAGE = readFileSync(join(ROOT, "test/support/triage.ts"), "utf8");

/** A plain class, valid as JavaScript and as TypeScript, that says on stderr when it is imported. */
export function skillFile(name: string, fields = {}) {
  const all = { name, description: `Use for ${name}.`, procedure: ["work"], ...fields };
  return `import { z } from "zod";
console.error("imported", ${JSON.stringify(name)});
export default class {
  ${Object.entries(all)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)};`)
    .join("\n  ")}
  input = z.object({});
  work() { return this.description; }
}
`;
}

export const skillMd = (name: string, description = `Use for ${name}.`, more = "") =>
  `---\nname: ${name}\ndescription: ${description}\n${more}---\n\nDo it well.\n`;

export const imported = (stderr: string) => [...stderr.matchAll(/^imported (.*)$/gm)].map((match) => match[1]).sort();

export async function cliJson(dir: string, ...args: string[]) {
  const result = await cli(dir, [...args, "--json"]);
  return { ...result, json: JSON.parse(result.stdout || "null") };
}

export async function ownSkills(dir: string, ...args: string[]) {
  const { json, stderr } = await cliJson(dir, "list", ...args);
  const skills = json.filter((entry) => !entry.bundled);
  return { skills, names: skills.map((entry) => entry.name), stderr };
}
