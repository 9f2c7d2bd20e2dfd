import { existsSync, readFileSync } from "node:fs";
import type { Diagnostic } from "../core/diagnostic.js";
import { indexPath, replaceFile, typeMapPath } from "./files.js";
import { formatIndex } from "./index-file.js";
import { isThePackage, projectCatalog } from "./project.js";
import { Shelf } from "./shelf.js";
import { formatTypeMap } from "./type-map.js";

export interface SyncReport {
  skills: number;
  /** The files that were written or, on a check, that say something other than the skills do. */
  changed: string[];
  problems: Diagnostic[];
}

/** Reads every skill afresh, and writes the index and the type map. A broken skill is left out, and reported. */
export async function sync(projectDir: string, { check = false } = {}): Promise<SyncReport> {
  const shelf = new Shelf(projectDir);
  const { current, others, warnings, problems: own } = await shelf.survey({ afresh: true });
  const bundled = isThePackage(projectDir);
  const files = new Map([
    [indexPath(projectDir), formatIndex(current, others)],
    [typeMapPath(projectDir), formatTypeMap(projectDir, current, bundled)],
  ]);
  // An edit to a step changes a fingerprint and nothing that routing reads, which is no reason to fail CI.
  const compared = (text: string): string => (check ? text.replace(/^ {4}fingerprint: .*\n/gm, "") : text);
  const changed: string[] = [];
  for (const [path, text] of files) {
    const before = existsSync(path) ? readFileSync(path, "utf8").replaceAll("\r\n", "\n") : "";
    if (compared(before) === compared(text)) continue;
    changed.push(path);
    if (!check) replaceFile(path, text);
  }
  const problems = bundled ? own : await (await projectCatalog(projectDir, shelf)).problems();
  return {
    skills: current.length,
    changed,
    problems: [...warnings, ...problems.filter(({ code }) => code !== "stale_index")],
  };
}
