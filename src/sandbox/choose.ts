import { mkdtemp, realpath, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, SkillError } from "../core/errors.js";
import type { Job } from "./job.js";
import { supervise } from "./supervise.js";

type Kind = Job["kind"];

const PACKAGES: Record<Kind, string> = { native: "@anthropic-ai/sandbox-runtime", portable: "just-bash" };
const ADVICE: Record<Kind, string> = {
  native: `For real toolchains on Linux: npm install ${PACKAGES.native}, and install bubblewrap, socat and ripgrep.`,
  portable: `For bash, Python and JavaScript on any system: npm install ${PACKAGES.portable}.`,
};

let nativeTrial: Promise<string | undefined> | undefined;

export async function chooseKind(wanted = process.env.SKILLWRIGHT_SANDBOX || undefined): Promise<Kind> {
  if (wanted !== undefined && wanted !== "native" && wanted !== "portable") {
    throw new SkillError("invalid_sandbox", `The sandbox is "native" or "portable", not "${wanted}".`);
  }
  const problems: string[] = [];
  for (const kind of wanted ? ([wanted] as const) : (["native", "portable"] as const)) {
    const problem = await problemWith(kind);
    if (!problem) return kind;
    problems.push(`${ADVICE[kind]} (Here, ${problem}.)`);
  }
  throw new SkillError(
    "sandbox_unavailable",
    `Scripts run only in a sandbox, and there is none. ${problems.join(" ")}`,
  );
}

async function problemWith(kind: Kind): Promise<string | undefined> {
  try {
    createRequire(import.meta.url).resolve(PACKAGES[kind]);
  } catch {
    return "the package is not installed";
  }
  if (kind === "portable") return undefined;
  if (process.platform !== "linux") return "the system is not Linux";
  nativeTrial ??= tryNative();
  return nativeTrial;
}

/** Many containers have bubblewrap but forbid the namespaces that it needs, which only a try shows. */
async function tryNative(): Promise<string | undefined> {
  const workspace = await realpath(await mkdtemp(join(tmpdir(), "skillwright-")));
  try {
    const caps = { timeoutMs: 60_000, memoryMb: 1024, diskMb: 1024, outputBytes: 4096 };
    const job: Job = {
      kind: "native",
      command: "true",
      args: [],
      stdin: "",
      workspace,
      readOnly: [],
      env: {},
      ...caps,
    };
    const { exitCode, stderr } = await supervise(job);
    return exitCode === 0 ? undefined : `it does not start: ${stderr.trim()}`;
  } catch (error) {
    return messageOf(error);
  } finally {
    await rm(workspace, { recursive: true, force: true });
  }
}
