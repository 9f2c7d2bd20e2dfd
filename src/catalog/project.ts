import { existsSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Catalog } from "../core/catalog.js";
import type { SkillSource } from "../core/skill.js";
import { listedCatalog } from "./listed.js";

const PACKAGE_DIR = fileURLToPath(new URL("../..", import.meta.url));

/** The nearest folder at or above `from` that has a package.json, or else `from`. */
export function findProjectDir(from: string): string {
  for (let dir = resolve(from); dir !== dirname(dir); dir = dirname(dir)) {
    if (existsSync(join(dir, "skills")) || existsSync(join(dir, "package.json"))) return dir;
  }
  return resolve(from);
}

/** The project's skills, then the bundled ones. */
export async function projectCatalog(projectDir: string): Promise<Catalog> {
  (await import("tsx/esm/api")).register();
  const sources = new Map<string, SkillSource>();
  for (const skillsDir of [join(PACKAGE_DIR, "skills"), join(projectDir, "skills")].filter(existsSync)) {
    for (const name of readdirSync(skillsDir)) {
      const file = ["skill.ts", "skill.js"].map((each) => join(skillsDir, name, each)).find(existsSync);
      if (file) sources.set(name, (await import(pathToFileURL(file).href)).default);
    }
  }
  return listedCatalog([...sources.values()]);
}
