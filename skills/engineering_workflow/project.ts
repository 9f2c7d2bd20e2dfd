import { chmodSync, lstatSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { SkillError, type StepContext } from "skillwright";
import { type ConfinedFolder, confinedFolder, openSandbox, type Sandbox } from "skillwright/sandbox";

const SECRETS = /(^|\/)(\.env(\.(?!example$|sample$)[^/]+)?|\.npmrc|\.netrc)$/;
const SOURCE_NOTE = "source.txt";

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
    changes: () => changesBetween(original, files),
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
  for (const file of from?.list() ?? []) if (from && !SECRETS.test(file)) copyFile(from, copy, file);
  return copy;
}

export function copyFile(from: ConfinedFolder, to: ConfinedFolder, file: string): void {
  to.write(file, from.read(file));
  chmodSync(join(to.path, file), (statSync(join(from.path, file)).mode & 0o755) | 0o600);
}

export const isSame = (one: ConfinedFolder, other: ConfinedFolder, file: string): boolean =>
  one.has(file) ? other.has(file) && one.read(file).equals(other.read(file)) : !other.has(file);

function changesBetween(original: ConfinedFolder, files: ConfinedFolder): Change[] {
  const [before, after] = [new Set(original.list()), new Set(files.list().filter((file) => !SECRETS.test(file)))];
  return [...new Set([...after, ...before])].flatMap((path): Change[] => {
    if (!before.has(path)) return [{ path, change: "added" }];
    if (!after.has(path)) return [{ path, change: "deleted" }];
    return isSame(original, files, path) ? [] : [{ path, change: "changed" }];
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
