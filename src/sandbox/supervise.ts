import { fork } from "node:child_process";
import { fileURLToPath } from "node:url";
import { SkillError } from "../core/errors.js";
import type { Cap, Job, Report } from "./job.js";
import { usageOf } from "./usage.js";

export interface CommandResult {
  /** Never 0 for a command that was stopped. */
  exitCode: number;
  stdout: string;
  /** For a command that was stopped, it ends with a line that says why. */
  stderr: string;
  /** The cap that the command passed. */
  stopped?: Cap;
}

export const OWN_FOLDER = fileURLToPath(new URL(".", import.meta.url));

const POLL_MS = 50;
const WASM_PAGES_PER_MB = 16;
const KILLED = 137;

/** Runs a job in a process of its own, so that no script can block or exhaust this one, and holds it to its caps. */
export function supervise(job: Job, signal?: AbortSignal): Promise<CommandResult> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const child = fork(fileURLToPath(new URL("child.js", import.meta.url)), {
      cwd: OWN_FOLDER,
      env: job.kind === "native" ? { PATH: process.env.PATH } : {},
      execArgv: [
        "--no-warnings",
        `--max-old-space-size=${job.memoryMb}`,
        `--wasm-max-mem-pages=${Math.min(job.memoryMb * WASM_PAGES_PER_MB, 65_536)}`,
      ],
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    let room = job.outputBytes;
    let stopped: Cap | undefined;
    let failure: unknown;

    const kill = (): boolean => child.kill("SIGKILL");
    const stop = (cap: Cap): void => {
      stopped ??= cap;
      kill();
    };
    const deadline = setTimeout(stop, job.timeoutMs, "time");
    const watch = setInterval(() => {
      const { memoryMb, diskMb } = usageOf(child.pid);
      if (memoryMb > job.memoryMb) stop("memory");
      else if (diskMb > job.diskMb) stop("disk");
    }, POLL_MS);
    signal?.addEventListener("abort", kill);

    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.on("data", (chunk: Buffer) => {
        if (room > 0) output[name].push(chunk.subarray(0, room));
        room -= chunk.length;
        if (room < 0) stop("output");
      });
    }
    child.on("message", (report: Report) => {
      if ("stopped" in report) stopped ??= report.stopped;
      else failure = new SkillError("sandbox_unavailable", `the ${job.kind} sandbox failed: ${report.unavailable}`);
    });
    child.on("error", (error) => {
      failure ??= error;
    });
    child.on("close", (code) => {
      clearTimeout(deadline);
      clearInterval(watch);
      signal?.removeEventListener("abort", kill);
      if (signal?.aborted || failure) return reject(signal?.aborted ? signal.reason : failure);
      const stdout = Buffer.concat(output.stdout).toString();
      const stderr = Buffer.concat(output.stderr).toString();
      if (code === null && stderr.includes("heap out of memory")) stopped ??= "memory";
      if (!stopped) return resolve({ exitCode: code ?? KILLED, stdout, stderr });
      resolve({ exitCode: KILLED, stdout, stderr: `${stderr}\n${explain(stopped, job)}\n`.trimStart(), stopped });
    });
    child.send(job, () => {});
  });
}

function explain(cap: Cap, { timeoutMs, memoryMb, diskMb, outputBytes }: Job): string {
  const reasons: Record<Cap, string> = {
    time: `it ran for longer than ${timeoutMs / 1000} s`,
    memory: `it ran out of memory (the cap is ${memoryMb} MB)`,
    disk: `it wrote more than ${diskMb} MB to disk`,
    output: `it printed more than ${outputBytes} bytes`,
  };
  return `The sandbox stopped the command: ${reasons[cap]}.`;
}
