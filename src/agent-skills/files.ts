import { closeSync, constants, fstatSync, openSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { listChoices, messageOf, SkillError } from "../core/errors.js";
import { isInside } from "../engine/paths.js";

const MAX_FILE_MB = 16;
const MAX_LISTED_FILES = 2000;

/** One file of a skill. `path` is resolved against the skill's folder, and may not lead out of it. */
export function readSkillFile(dir: string, path: string): Buffer {
  const file = resolve(dir, path.replaceAll("\\", "/"));
  if (!isInside(resolve(dir), file)) {
    throw new SkillError("path_not_allowed", `"${path}" is outside the skill's folder.`);
  }
  let descriptor: number;
  try {
    // Opening a pipe would otherwise wait for a writer.
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    const problem = missing ? `The skill has: ${listChoices(listSkillFiles(dir))}.` : messageOf(error);
    throw new SkillError("unreadable_file", `"${path}" cannot be read. ${problem}`);
  }
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new SkillError("unreadable_file", `"${path}" is not a regular file.`);
    if (stats.size > MAX_FILE_MB * 2 ** 20) {
      throw new SkillError("unreadable_file", `"${path}" is over the limit of ${MAX_FILE_MB} MB for a skill's file.`);
    }
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** The first 2,000 regular files of a skill, nearest first, without hidden files, node_modules or links. */
export function listSkillFiles(dir: string): string[] {
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    const entries = readdirSync(join(dir, folder), { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const entry of entries) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      if (entry.isDirectory()) folders.push(`${folder}${entry.name}/`);
      else if (entry.isFile() && files.push(folder + entry.name) === MAX_LISTED_FILES) return files;
    }
  }
  return files;
}

/** The name of the instructions file among a folder's files, in whatever letter case it was saved. */
export function instructionsFileAmong(names: readonly string[]): string | undefined {
  return names.includes("SKILL.md") ? "SKILL.md" : names.find((name) => name.toLowerCase() === "skill.md");
}
