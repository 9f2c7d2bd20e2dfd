import { createHash } from "node:crypto";
import { chmodSync, lstatSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { SkillError, type StepContext } from "skillwright";
import { type ConfinedFolder, confinedFolder, openSandbox, type Sandbox } from "skillwright/sandbox";

const SECRETS =
  /(^|\/)\.(env(\.(?!example$|sample$)[^/]+)?|envrc|npmrc|netrc|pypirc|pgpass|git-credentials|(aws|ssh)\/.*)$/;
const SOURCE_NOTE = "source.txt";

/** The digests of the project as it was first copied. `original` moves on with each run, and these don't. */
export const FIRST_DIGESTS = "digests/first.json";

/** A digest of each file's content, by its path. */
export type Digests = Map<string, string>;

export interface Change {
  path: string;
  change: "added" | "changed" | "deleted";
}

/**
 * A workspace as the engineering skills lay it out. Agents see only `files`, so the documents and the
 * original beside it are out of their reach.
 */
export interface Project {
  documents: ConfinedFolder;
  files: ConfinedFolder;
  original: ConfinedFolder;
  /** The user's folder, which is only read. */
  source: string | undefined;
  changes(): Change[];
  /** A sandbox on the project, or on a copy of it, that can read the source's installed packages. */
  sandbox(folder?: ConfinedFolder): Promise<Sandbox>;
}

type ProjectStep = Pick<StepContext, "workspace" | "resolvePath"> & { input: { project?: string } };

/** Copies the user's project into the workspace on first use. */
export function openProject({ input, workspace, resolvePath }: ProjectStep): Project {
  const documents = confinedFolder(workspace());
  const source = input.project === undefined ? undefined : existingFolder(resolvePath(input.project));
  if (!documents.has("project")) {
    documents.write(SOURCE_NOTE, source ?? "");
    const original = freshCopy(
      source === undefined ? undefined : confinedFolder(source),
      join(documents.path, "original"),
    );
    documents.write(FIRST_DIGESTS, JSON.stringify([...digestsOf(original)]));
    // The rename is what marks the copy as whole.
    renameSync(freshCopy(original, join(documents.path, "copying")).path, join(documents.path, "project"));
  }
  if (source !== undefined && documents.read(SOURCE_NOTE).toString() !== source) {
    throw new SkillError("invalid_project", `This workspace already holds another project than ${source}.`);
  }
  const [files, original] = [subfolder(documents, "project"), subfolder(documents, "original")];
  const packages = source !== undefined && packagesOf(source);

  return {
    documents,
    files,
    original,
    source,
    changes: () => changesBetween(digestsOf(original), digestsOf(files)),
    sandbox(folder = files) {
      const link = join(folder.path, "node_modules");
      if (packages && !lstatSync(link, { throwIfNoEntry: false })) symlinkSync(packages, link, "junction");
      return openSandbox({ workspace: folder.path, readOnly: packages ? { PACKAGES: packages } : {}, timeout: "5m" });
    },
  };
}

/** Replaces the folder at `path` with a copy of `from`, less its links and its files of secrets. */
export function freshCopy(from: ConfinedFolder | undefined, path: string): ConfinedFolder {
  rmSync(path, { recursive: true, force: true });
  mkdirSync(path);
  const copy = confinedFolder(path);
  if (from) for (const file of filesOf(from)) copyFile(from, copy, file);
  return copy;
}

export function copyFile(from: ConfinedFolder, to: ConfinedFolder, file: string): void {
  to.write(file, from.read(file));
  chmodSync(join(to.path, file), (statSync(join(from.path, file)).mode & 0o755) | 0o600);
}

/** A crash in the middle leaves the file as it was. */
export function writeWhole(folder: ConfinedFolder, file: string, content: string): void {
  folder.write(`${file}.draft`, content);
  renameSync(join(folder.path, `${file}.draft`), join(folder.path, file));
}

const filesOf = (folder: ConfinedFolder): string[] => folder.list().filter((file) => !SECRETS.test(file));

export const digestOf = (content: string | Buffer): string => createHash("sha256").update(content).digest("hex");

export const digestsOf = (folder: ConfinedFolder): Digests =>
  new Map(filesOf(folder).map((file) => [file, digestOf(folder.read(file))]));

export function changesBetween(before: Digests, after: Digests): Change[] {
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((path): Change[] => {
    if (!before.has(path)) return [{ path, change: "added" }];
    if (!after.has(path)) return [{ path, change: "deleted" }];
    return before.get(path) === after.get(path) ? [] : [{ path, change: "changed" }];
  });
}

function existingFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
  throw new SkillError("invalid_project", `${path} is not a folder. Leave \`project\` out to start a new one.`);
}

function subfolder(documents: ConfinedFolder, name: string): ConfinedFolder {
  if (documents.has(name)) return confinedFolder(join(documents.path, name));
  throw new SkillError("invalid_project", `The workspace ${documents.path} has lost its folder "${name}".`);
}

/** A link doesn't count, since it could lead outside the folders that the run may use. */
function packagesOf(source: string): string | undefined {
  const path = join(source, "node_modules");
  return lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : undefined;
}
