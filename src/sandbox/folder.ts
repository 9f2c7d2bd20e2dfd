import {
  closeSync,
  constants,
  fstatSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { SkillError } from "../core/errors.js";

const MAX_FILE_BYTES = 64 * 2 ** 20;
const MAX_FILES = 100_000;
const UNLISTED = /^(node_modules|__pycache__|\.(git|skillwright|venv|tox|(pytest|mypy|ruff)_cache))$/;

/** Files below one folder, by relative path. `..`, links, pipes and devices are refused with `path_not_allowed`. */
export interface ConfinedFolder {
  readonly path: string;
  has(path: string): boolean;
  read(path: string): Buffer;
  /** Makes the folders that the file needs. */
  write(path: string, content: string | Uint8Array): void;
  remove(path: string): void;
  /** Every ordinary file at or below `path`, sorted, but for those in tools' folders such as .git and node_modules. */
  list(path?: string): string[];
}

export function confinedFolder(folder: string): ConfinedFolder {
  const root = realpathSync(folder);
  const { O_RDONLY, O_WRONLY, O_CREAT, O_NOFOLLOW, O_NONBLOCK } = constants;

  const locate = (path: string): string => {
    const parts = partsOf(path);
    if (isAbsolute(path) || parts.includes("..") || path.includes("\0")) {
      throw refusal(path, 'must be a relative path without ".."');
    }
    return parts.reduce((parent, part) => {
      const found = lstatSync(join(parent, part), { throwIfNoEntry: false });
      if (found && !found.isFile() && !found.isDirectory()) throw refusal(path, "is or passes a link, pipe or device");
      return join(parent, part);
    }, root);
  };

  const withFile = <T>(path: string, flags: number, use: (file: number, bytes: number) => T): T => {
    const file = openSync(locate(path), flags | O_NOFOLLOW | O_NONBLOCK);
    try {
      const found = fstatSync(file);
      if (!found.isFile()) throw refusal(path, "is not a file");
      return use(file, found.size);
    } finally {
      closeSync(file);
    }
  };

  const has = (path: string): boolean => lstatSync(locate(path), { throwIfNoEntry: false }) !== undefined;
  const requirePresent = (path: string): void => {
    if (!has(path)) throw new SkillError("file_not_found", `There is no "${path}".`);
  };

  return {
    path: root,
    has,
    read(path) {
      requirePresent(path);
      return withFile(path, O_RDONLY, (file, bytes) => {
        if (bytes > MAX_FILE_BYTES) throw new SkillError("file_too_large", `"${path}" is over 64 MB.`);
        return readFileSync(file);
      });
    },
    write(path, content) {
      mkdirSync(dirname(locate(path)), { recursive: true });
      withFile(path, O_WRONLY | O_CREAT, (file) => {
        ftruncateSync(file);
        writeFileSync(file, content);
      });
    },
    remove: (path) => rmSync(locate(path), { force: true }),
    list(path = ".") {
      requirePresent(path);
      if (lstatSync(locate(path)).isFile()) return [partsOf(path).join("/")];
      const files: string[] = [];
      const folders = [partsOf(path)];
      for (const parts of folders) {
        const entries = readdirSync(join(root, ...parts), { withFileTypes: true });
        // A Python virtual environment can have any name.
        if (parts !== folders[0] && entries.some(({ name }) => name === "pyvenv.cfg")) continue;
        for (const entry of entries) {
          if (UNLISTED.test(entry.name)) continue;
          if (entry.isDirectory()) folders.push([...parts, entry.name]);
          else if (entry.isFile()) files.push([...parts, entry.name].join("/"));
        }
        if (files.length + folders.length > MAX_FILES) {
          throw new SkillError("folder_too_large", `"${path}" in ${root} holds over ${MAX_FILES} files and folders.`);
        }
      }
      return files.sort();
    },
  };
}

const partsOf = (path: string): string[] => path.split(/[\\/]/).filter((part) => part !== "" && part !== ".");

const refusal = (path: string, problem: string): SkillError =>
  new SkillError("path_not_allowed", `${JSON.stringify(path)} ${problem}.`);
