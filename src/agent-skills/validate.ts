import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Diagnostic } from "../core/diagnostic.js";
import { instructionsFileAmong } from "./files.js";
import { readSkillBody, readSkillFolder } from "./read.js";

const ADVISED_LINES = 500;

/** The strict check: every break of the format is an error, and only advice is a warning. */
export function validateSkillFolder(dir: string): Diagnostic[] {
  const { skill, diagnostics } = readSkillFolder(dir);
  const found = diagnostics.map((diagnostic): Diagnostic => ({ ...diagnostic, level: "error" }));
  if (skill && readSkillBody(skill.dir).split("\n").length > ADVISED_LINES) {
    const message = `The body is over ${ADVISED_LINES} lines. Move the details into files that it refers to.`;
    found.push({ level: "warning", code: "too_long", path: skill.dir, message });
  }
  return found;
}

/** What a person means by a path: a skill's folder, its SKILL.md, or a folder of skills. */
export function skillFoldersAt(path: string): string[] {
  const isFolder = (each: string): boolean => statSync(each, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const isSkill = (each: string): boolean => isFolder(each) && instructionsFileAmong(readdirSync(each)) !== undefined;
  if (/(^|[/\\])skill\.md$/i.test(path)) return [dirname(path)];
  if (!isFolder(path) || isSkill(path)) return [path];
  const inside = readdirSync(path)
    .sort()
    .map((name) => join(path, name))
    .filter(isSkill);
  return inside.length > 0 ? inside : [path];
}
