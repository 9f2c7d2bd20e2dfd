import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { SkillError } from "../core/errors.js";
import type { Execution } from "./execution.js";
import { workspacePath } from "./workspace.js";

export function resolvePath(execution: Execution, path: string): string {
  const { cwd, folders } = execution.run.setting;
  // A deploy or another machine may lack the folder that the run started in.
  const base = existsSync(cwd) ? cwd : process.cwd();
  const absolute = resolve(base, path);
  if (!folders) return absolute;
  const allowed = [...folders.map((folder) => resolve(base, folder)), workspacePath(execution)];
  if (allowed.some((folder) => isInside(folder, absolute))) return absolute;
  const names = folders.map((folder) => relative(base, resolve(base, folder)) || ".");
  const choices = names.length > 0 ? `Allowed: ${names.join(", ")}.` : "No folder is allowed.";
  throw new SkillError("path_not_allowed", `"${path}" is outside the folders that this run may use. ${choices}`);
}

/** Whether `path`, which needn't exist yet, is `folder` or below it once links are followed. */
export function isInside(folder: string, path: string): boolean {
  try {
    const route = relative(followLinks(folder), followLinks(path));
    return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
  } catch {
    // A dangling or looping link could lead anywhere.
    return false;
  }
}

function followLinks(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  return join(followLinks(dirname(path)), basename(path));
}
