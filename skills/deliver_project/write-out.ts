import { mkdirSync } from "node:fs";
import { SkillError } from "skillwright";
import { confinedFolder } from "skillwright/sandbox";
import {
  changesBetween,
  copyFile,
  type Digests,
  digestOf,
  digestsOf,
  FIRST_DIGESTS,
  type Project,
  writeWhole,
} from "../engineering_workflow/project.js";

/**
 * Writes to a user's folder what has changed since the last delivery there, or else since the project
 * was copied. If that would overwrite somebody's own edit, it writes nothing.
 */
export function writeOut({ documents, files, source }: Project, folder: string): void {
  mkdirSync(folder, { recursive: true });
  const target = confinedFolder(folder);
  const record = `digests/${digestOf(target.path)}.json`;
  const base: Digests = new Map(JSON.parse(documents.read(documents.has(record) ? record : FIRST_DIGESTS).toString()));
  // A file that the project's own folder lacks was deleted on purpose. Any other folder gets every file.
  if (target.path !== source) for (const path of base.keys()) if (!target.has(path)) base.delete(path);

  const ours = digestsOf(files);
  const theirs = (path: string): string | undefined => (target.has(path) ? digestOf(target.read(path)) : undefined);
  const changed = changesBetween(base, ours).filter(({ path }) => theirs(path) !== ours.get(path));
  const conflicts = changed.map(({ path }) => path).filter((path) => theirs(path) !== base.get(path));
  if (conflicts.length > 0) {
    const advice = `Nothing was written. Move them away and retry the run, or merge from ${files.path}.`;
    throw new SkillError("delivery_conflict", `${folder} has its own version of ${conflicts.join(", ")}. ${advice}`);
  }
  for (const { path, change } of changed) {
    if (change === "deleted") target.remove(path);
    else copyFile(files, target, path);
  }
  writeWhole(documents, record, JSON.stringify([...ours]));
}
