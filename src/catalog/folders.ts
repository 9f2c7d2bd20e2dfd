import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { instructionsFileAmong } from "../agent-skills/files.js";

/** In order of precedence. Code is taken from the first alone: the others are where other clients keep SKILL.md. */
const ROOTS = ["skills", ".agents/skills", ".claude/skills"];
const MAX_DEPTH = 3;
/** In order of precedence, since skill.js beside skill.ts is what a compiler left there. */
const EXTENSIONS = ["ts", "mts", "cts", "js", "mjs", "cjs"];
const CODE_FILE = /^(skill(?:\.v\d[\d.-]*)?)\.([cm]?[jt]s)$/;

export interface Folder {
  dir: string;
  /** One for each version of a class, or else the SKILL.md. Relative to the project, with forward slashes. */
  sources: string[];
}

export const isInstructions = (source: string): boolean => /\.md$/i.test(source);

/** Every skill folder of a project, in order of precedence. A folder that is no skill may group others. */
export function findFolders(base: string): Folder[] {
  const search = (path: string, depth: number): Folder[] => {
    const entries = entriesOf(join(base, path));
    const folder = depth > 0 && folderOf(base, path, entries);
    if (folder) return [folder];
    return entries
      .filter((entry) => depth < MAX_DEPTH && !entry.isFile() && !/^[._]|^node_modules$/.test(entry.name))
      .map((entry) => entry.name)
      .sort()
      .flatMap((name) => search(`${path}/${name}`, depth + 1));
  };
  return ROOTS.flatMap((root) => search(root, 0));
}

/** The folders where a skill of this name belongs. Finding them reads no other folder. */
export function homeFolders(base: string, name: string): Folder[] {
  if (/^[._]|[/\\\0]|^$/.test(name)) return [];
  return homePaths(name).flatMap((path) => folderOf(base, path, entriesOf(join(base, path))) ?? []);
}

export const homePaths = (name: string): string[] => ROOTS.map((root) => `${root}/${name}`);

function folderOf(base: string, path: string, entries: Dirent[]): Folder | undefined {
  const names = entries.filter((entry) => !entry.isDirectory()).map((entry) => entry.name);
  const stems = new Set(path.startsWith("skills/") ? names.flatMap((name) => CODE_FILE.exec(name)?.[1] ?? []) : []);
  const code = [...stems]
    .sort()
    .map((stem) => EXTENSIONS.map((end) => `${stem}.${end}`).find((file) => names.includes(file)));
  const files = code.length > 0 ? code : [instructionsFileAmong(names) ?? []].flat();
  return files.length > 0 ? { dir: join(base, path), sources: files.map((file) => `${path}/${file}`) } : undefined;
}

function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}
