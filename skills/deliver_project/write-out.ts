import { mkdirSync } from "node:fs";
import { SkillError } from "skillwright";
import { confinedFolder } from "skillwright/sandbox";
import { copyFile, isSame, type Project } from "../engineering_workflow/project.js";

/** Writes the result to a user's folder. If that would overwrite somebody's own edit, it writes nothing. */
export function writeOut({ files, original, source, changes }: Project, folder: string): void {
  mkdirSync(folder, { recursive: true });
  const target = confinedFolder(folder);
  const changed = changes().filter(({ path }) => !isSame(files, target, path));
  const isSource = target.path === source;
  const conflicts = changed
    .map(({ path }) => path)
    .filter((path) => (isSource || target.has(path)) && !isSame(original, target, path));
  if (conflicts.length > 0) {
    const advice = `Nothing was written. Move them away and retry the run, or merge from ${files.path}.`;
    throw new SkillError("delivery_conflict", `${folder} has its own version of ${conflicts.join(", ")}. ${advice}`);
  }
  for (const { path, change } of changed) {
    if (change === "deleted") target.remove(path);
    else copyFile(files, target, path);
  }
  if (isSource) return;
  for (const path of original.list()) if (files.has(path) && !target.has(path)) copyFile(files, target, path);
}
