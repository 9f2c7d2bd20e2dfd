import { realpathSync, statSync } from "node:fs";
import { extname, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { SkillError } from "../core/errors.js";
import { parseOrThrow } from "../core/schema.js";
import { type Duration, toMilliseconds } from "../core/time.js";
import { isInside } from "../engine/paths.js";
import { chooseKind } from "./choose.js";
import { type Job, portablePath } from "./job.js";
import { type CommandResult, OWN_FOLDER, supervise } from "./supervise.js";

export type { CommandResult };
export type SandboxKind = Job["kind"];

export interface SandboxOptions {
  /** The one folder that commands can change, and their current folder. */
  workspace: string;
  /** Folders that commands can read. Each key is a variable that holds its folder's path inside the sandbox. */
  readOnly?: Record<string, string>;
  /** Default: SKILLWRIGHT_SANDBOX, else native where it works, else portable. */
  kind?: SandboxKind;
  /** Nothing of this process's environment is passed on. */
  env?: Record<string, string>;
  /** For each command. Default 60 s. */
  timeout?: Duration;
  /** For all of a command's processes together. Default 1,024. */
  memoryMb?: number;
  /** What one command may write to disk, on Linux. Default 4,096. */
  diskMb?: number;
  /** For stdout and stderr together. Default 1 MB. */
  outputBytes?: number;
}

export interface CommandOptions {
  /** The command's "$1", "$2" and so on. Pass users' text here, never in the command. */
  args?: readonly string[];
  stdin?: string;
  /** Aborting it ends the command, and the call rejects with its reason. */
  signal?: AbortSignal;
}

/** A command that fails or passes a cap is a result. Only misuse throws. */
export interface Sandbox {
  readonly kind: SandboxKind;
  readonly workspace: string;
  /** What commands can and can't use, in words for a model. */
  readonly description: string;
  /** Runs a bash command. Only the workspace's files last from one command to the next. */
  run(command: string, options?: CommandOptions): Promise<CommandResult>;
  /** Runs a Python, JavaScript or shell file of the workspace or of a read-only folder, given by its path on the host. */
  runScript(path: string, options?: CommandOptions): Promise<CommandResult>;
}

const INTERPRETERS: Record<string, string> = {
  ".py": "python3",
  ".js": "node",
  ".mjs": "node",
  ".cjs": "node",
  ".sh": "bash",
  ".bash": "bash",
};

const TOOLS: Record<SandboxKind, string> = {
  native: "It has the programs installed on this Linux system, and node.",
  portable:
    "It has the common Unix text tools, python3 (3.13, standard library only, no subprocess or sqlite3, files up to 8 MB) and a small node " +
    "(fs, path, assert and local imports; no node:test or npm). Prefer Python.",
};

const variables = z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string()).default({});
const settingsSchema = z.object({
  workspace: z.string().min(1),
  readOnly: variables,
  env: variables,
  timeoutMs: z.number().min(1).max(864e5),
  memoryMb: z.int().min(256).default(1024),
  diskMb: z.int().min(1).default(4096),
  outputBytes: z
    .int()
    .min(1)
    .max(2 ** 27)
    .default(2 ** 20),
});

/** Throws `sandbox_unavailable`, with what to install, if this machine has no sandbox. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const timeoutMs = toMilliseconds(options.timeout ?? "60s");
  const settings = parseOrThrow(
    settingsSchema,
    { ...options, timeoutMs },
    "invalid_sandbox",
    "Invalid sandbox options",
  );
  const workspace = realFolder(settings.workspace);
  const readOnly = Object.entries(settings.readOnly).map(([name, path]) => ({ name, path: realFolder(path) }));
  if (isInside(workspace, OWN_FOLDER)) {
    const why = "holds Skillwright's own code, which runs outside the sandbox";
    throw new SkillError("invalid_sandbox", `The workspace ${workspace} ${why}. Use a copy, or a folder below it.`);
  }
  const writable = readOnly.find(({ path }) => isInside(workspace, path));
  if (writable)
    throw new SkillError("invalid_sandbox", `${writable.path} is in the workspace, so it can't be read-only.`);
  const kind = await chooseKind(options.kind);

  const run: Sandbox["run"] = async (command, { args = [], stdin = "", signal } = {}) => {
    if ([command, ...args, ...Object.values(settings.env)].some((word) => word.includes("\0"))) {
      throw new SkillError("invalid_sandbox", "A command, argument or variable can't hold a NUL. Use stdin or a file.");
    }
    return supervise({ ...settings, kind, workspace, readOnly, command, args, stdin }, signal);
  };

  const pathInside = (script: string): string => {
    const real = realpathSync(script);
    const folder = [{ name: undefined, path: workspace }, ...readOnly].find(({ path }) => isInside(path, real));
    if (!folder) throw new SkillError("path_not_allowed", `${script} is outside the sandbox's folders.`);
    return kind === "native" ? real : [portablePath(folder.name), ...relative(folder.path, real).split(sep)].join("/");
  };

  return {
    kind,
    workspace,
    description: [
      `A bash sandbox with no network, so nothing can be installed. ${TOOLS[kind]}`,
      `Only files in the current folder last between commands. A command is stopped after ${timeoutMs / 1000} s.`,
      ...readOnly.map(({ name }) => `$${name} is a read-only folder.`),
    ].join(" "),
    run,
    async runScript(path, given = {}) {
      const script = resolve(workspace, path);
      const interpreter = INTERPRETERS[extname(script).toLowerCase()];
      if (!interpreter || !statSync(script, { throwIfNoEntry: false })?.isFile()) {
        const endings = Object.keys(INTERPRETERS).join(", ");
        throw new SkillError("invalid_sandbox", `${path} is not a script: it must be a file that ends in ${endings}.`);
      }
      return run(`${interpreter} "$@"`, { ...given, args: [pathInside(script), ...(given.args ?? [])] });
    },
  };
}

function realFolder(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new SkillError("invalid_sandbox", `${path} is not a folder.`);
  }
  return realpathSync(path);
}
