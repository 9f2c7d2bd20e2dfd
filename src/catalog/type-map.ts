import { existsSync } from "node:fs";
import { join } from "node:path";
import type { IndexRecord } from "./index-file.js";

/** The file that gives `runSkill` the type of each name. */
export function formatTypeMap(base: string, records: readonly IndexRecord[], bundled: boolean): string {
  const members = records
    .filter(({ kind }) => kind !== "draft")
    .map((record) => {
      const key = /^[a-z_]\w*$/i.test(record.name) ? record.name : JSON.stringify(record.name);
      return `${key}: ${typeOf(base, record)};`;
    });
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  const skills = bundled ? ["interface Skills extends Bundled {}"] : ["interface Skills {", ...indented(members), "}"];
  return [
    "// Written by `skillwright sync`. Keep it within tsconfig.json's `include`.",
    "export {};",
    "",
    "type Instance<Module> = Module extends { default: infer Skill } ? (Skill extends new () => infer Made ? Made : Skill) : unknown;",
    "",
    // Inherited, so that a project's skill of the same name can take a bundled one's place.
    ...(bundled ? ["interface Bundled {", ...indented(members), "}", ""] : []),
    'declare module "skillwright" {',
    ...indented(skills),
    "}",
    "",
  ].join("\n");
}

function typeOf(base: string, { kind, source }: IndexRecord): string {
  const hasTypes = source.endsWith("ts") || existsSync(join(base, source.replace(/\.([cm]?)js$/, ".d.$1ts")));
  if (kind !== "class" || !hasTypes) return "unknown";
  return `Instance<typeof import(${JSON.stringify(`../${source.replace(/ts$/, "js")}`)})>`;
}
