import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, isAbsolute, join, normalize } from "node:path";
import type { Writable } from "node:stream";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import type { Ending, Job } from "./job.js";

const NODE_FOLDER = dirname(process.execPath);
const PROGRAM_FOLDERS = ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"];

// Not all of /usr: images keep the application, with its secrets, in /usr/src.
const SYSTEM = ["/", "/usr", "/usr/local"].flatMap((prefix) => PROGRAM_FOLDERS.map((folder) => join(prefix, folder)));

// The Node of conda, Nix or Homebrew keeps its shared libraries in folders of its own.
const NODE_LIBRARIES = (process.report.getReport() as { sharedObjects: string[] }).sharedObjects
  .filter(isAbsolute)
  .map(normalize)
  .filter((path) => !SYSTEM.some((folder) => path.startsWith(`${folder}/`)));

const TOOLCHAINS = [
  ...SYSTEM,
  "/usr/local/go",
  "/etc/alternatives",
  "/etc/ld.so.cache",
  NODE_FOLDER,
  ...NODE_LIBRARIES,
  join(NODE_FOLDER, "../lib/node_modules/npm"),
  // The runtime starts its system-call filter from inside the sandbox.
  join(dirname(createRequire(import.meta.url).resolve("@anthropic-ai/sandbox-runtime")), "../vendor/seccomp"),
];

// The runtime opens this host folder to every command unless told not to.
const SHARED_SCRATCH = "/tmp/claude";

export async function runJob(job: Job): Promise<Ending> {
  const { errors, warnings } = SandboxManager.checkDependencies();
  if (!existsSync(`/proc/self/task/${process.pid}/children`)) errors.push("this kernel can't show a command's memory");
  // A warning means weaker confinement, such as open Unix sockets.
  if (errors.length + warnings.length > 0) throw new Error([...errors, ...warnings].join("; "));
  const folders = [job.workspace, ...job.readOnly.map(({ path }) => path)];
  const patterned = folders.find((path) => /[*?[\]]/.test(path));
  if (patterned) throw new Error(`it would read the path ${patterned} as a pattern; use the portable one`);

  const env = {
    PATH: [...new Set([NODE_FOLDER, "/usr/local/bin", "/usr/local/go/bin", "/usr/bin", "/bin"])].join(":"),
    HOME: "/tmp",
    LANG: "C.UTF-8",
    PYTHONDONTWRITEBYTECODE: "1",
    ...job.env,
    ...Object.fromEntries(job.readOnly.map(({ name, path }) => [name, path])),
  };
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const command = ["/usr/bin/env", "-i", ...variables, "/bin/bash", "-c", job.command, "bash", ...job.args];
  // The command comes through a pipe, since the runtime puts this script into one argument, of at most 128 KB.
  // The cap on a file is for those that live in memory in places where the supervisor doesn't count them.
  const script = `ulimit -c 0 -f ${job.memoryMb * 1024} && mapfile -d "" -u 3 words && exec "\${words[@]}" 3<&-`;

  // Without initialize() there is no proxy, so the command's network holds nothing but its own loopback.
  const wrapped = await SandboxManager.wrapWithSandbox(script, "/bin/bash", {
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: {
      denyRead: ["/", "/sys", ...[SHARED_SCRATCH].filter(existsSync)],
      allowRead: [...TOOLCHAINS.filter(existsSync), ...folders],
      allowWrite: [job.workspace],
      denyWrite: [SHARED_SCRATCH].filter(existsSync),
    },
  });
  // With exec, bubblewrap is this process's own child, and dies with it.
  const child = spawn("/bin/bash", ["--norc", "-c", `exec ${wrapped}`], {
    cwd: job.workspace,
    stdio: ["pipe", "inherit", "inherit", "pipe"],
  });
  // A command needn't read its input.
  child.stdin?.on("error", () => {}).end(job.stdin);
  (child.stdio[3] as Writable).on("error", () => {}).end(command.map((word) => `${word}\0`).join(""));
  const [exitCode] = await once(child, "exit");
  return { exitCode: exitCode ?? 1 };
}
