import { readFileSync } from "node:fs";
import {
  Bash,
  type BashOptions,
  type Command,
  defineCommand,
  type ExecResult,
  InMemoryFs,
  MountableFs,
  OverlayFs,
  ReadWriteFs,
} from "just-bash";
import { messageOf } from "../core/errors.js";
import { type Cap, type Ending, type Job, portablePath } from "./job.js";
import { nodeProgram } from "./portable-node.js";

const MAX_FILE_BYTES = 64 * 2 ** 20;
const MAX_PIPED_BYTES = 16 * 2 ** 20;
const SCRATCH = "/scratch";

const PYTHON_LAUNCHER = readFileSync(new URL("portable-python.py", import.meta.url), "utf8");

type ToCommand = (args: string[], cwd: string) => string[] | Promise<string[]>;

export async function runJob(job: Job): Promise<Ending> {
  const fs = await mountFolders(job);
  const options: BashOptions = {
    fs,
    cwd: portablePath(),
    env: {
      HOME: SCRATCH,
      TMPDIR: SCRATCH,
      ...job.env,
      ...Object.fromEntries(job.readOnly.map(({ name }) => [name, portablePath(name)])),
    },
    executionLimits: limitsFor(job),
  };
  const interpreters = new Bash({ ...options, python: true, javascript: true });
  const python: ToCommand = (args) => ["python3", "-c", PYTHON_LAUNCHER, ...args];
  const node: ToCommand = async (args, cwd) => ["js-exec", "-m", "-c", await nodeProgram(args, fs, cwd)];
  const customCommands = Object.entries({ python, python3: python, node }).map(([name, toCommand]) =>
    interpreterCommand(name, interpreters, toCommand),
  );

  const result = await new Bash({ ...options, customCommands })
    .exec("bash", { args: ["-c", job.command, "bash", ...job.args], stdin: job.stdin })
    // A refused write, for one, is thrown instead of reported.
    .catch((error): ExecResult => ({ exitCode: 1, stdout: "", stderr: `bash: ${messageOf(error)}\n` }));
  for (const name of ["stdout", "stderr"] as const)
    await new Promise((sent) => process[name].write(result[name], sent));
  return { exitCode: result.exitCode, stopped: result.exitCode === 0 ? undefined : capNamedIn(result.stderr) };
}

async function mountFolders({ workspace, readOnly }: Job): Promise<MountableFs> {
  const fs = new MountableFs({ base: new InMemoryFs() });
  for (const folder of [SCRATCH, "/tmp"]) await fs.mkdir(folder);
  const maxFileReadSize = MAX_FILE_BYTES;
  fs.mount(portablePath(), new ReadWriteFs({ root: workspace, maxFileReadSize }));
  for (const { name, path } of readOnly) {
    fs.mount(portablePath(name), new OverlayFs({ root: path, mountPoint: "/", readOnly: true, maxFileReadSize }));
  }
  return fs;
}

/** The supervisor's clock is the cap on work. These times matter only if the supervisor has died. */
function limitsFor({ timeoutMs, outputBytes }: Job): BashOptions["executionLimits"] {
  const afterDeadline = timeoutMs + 1000;
  return {
    maxExecutionTimeMs: afterDeadline,
    maxPythonTimeoutMs: afterDeadline,
    maxJsTimeoutMs: afterDeadline,
    maxCommandCount: Infinity,
    maxLoopIterations: Infinity,
    maxWorkUnits: Infinity,
    // This also counts what goes into pipes and files.
    maxOutputSize: Math.max(outputBytes, MAX_PIPED_BYTES),
  };
}

/** just-bash's interpreters paste a script into a wrapper of their own. A launcher runs it as a real file. */
function interpreterCommand(name: string, interpreters: Bash, toCommand: ToCommand): Command {
  return defineCommand(name, async (given, { cwd, stdin, exportedEnv }) => {
    const [program = "", ...args] = await toCommand(given, cwd);
    return interpreters.exec(program, { args, cwd, env: exportedEnv, stdin: String(stdin), stdinKind: "bytes" });
  });
}

function capNamedIn(stderr: string): Cap | undefined {
  const ending = stderr.slice(-500);
  if (/^MemoryError\b|out of memory$/m.test(ending)) return "memory";
  return /output size.*exceeded/i.test(ending) ? "output" : undefined;
}
