import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { ConfinedFolder } from "skillwright/sandbox";
import { freshCopy, type Project } from "../engineering_workflow/project.js";
import { type Command, isProgram, testsPassed } from "./commands.js";

const KEPT_OUTPUT = 2000;

export interface Check {
  name: "static" | "tests" | "smoke" | "control";
  command: string;
  /** Null when there was nothing to run. */
  exitCode: number | null;
  /** Why it failed. A check without one passed. */
  problem?: string;
  output: string;
}

interface Smoke {
  smoke: string;
  smokeOutput?: string;
}

/** Runs commands on a copy that is then thrown away, so that no check can change what is delivered. */
async function onCopy(
  project: Project,
  prepare: (path: string) => ConfinedFolder,
  commands: readonly Command[],
  signal: AbortSignal,
): Promise<{ command: Command; exitCode: number; output: string }[]> {
  if (commands.length === 0) return [];
  const path = join(project.documents.path, `trial-${randomUUID()}`);
  try {
    const sandbox = await project.sandbox(prepare(path));
    const results = [];
    for (const command of commands) {
      const { exitCode, stdout, stderr } = await sandbox.run(command.script, { args: command.args, signal });
      results.push({ command, exitCode, output: stdout + stderr });
    }
    return results;
  } finally {
    rmSync(path, { recursive: true, force: true });
  }
}

/** A runner puts its first failure at the start and its summary at the end. */
const shortened = (output: string): string =>
  output.length <= KEPT_OUTPUT ? output : `${output.slice(0, KEPT_OUTPUT / 2)}\n[…]\n${output.slice(-KEPT_OUTPUT / 2)}`;

export async function runChecks(
  project: Project,
  name: Check["name"],
  commands: readonly Command[],
  signal: AbortSignal,
  problemIn: (output: string, command: Command) => string | undefined = () => undefined,
): Promise<Check[]> {
  const results = await onCopy(project, (path) => freshCopy(project.files, path), commands, signal);
  return results.map(({ command, exitCode, output }) => {
    const problem = exitCode === 0 ? problemIn(output, command) : `It ended with exit code ${exitCode}.`;
    return { name, command: command.shown, exitCode, problem, output: shortened(output) };
  });
}

export async function runTests(project: Project, commands: readonly Command[], signal: AbortSignal): Promise<Check[]> {
  if (commands.length === 0) {
    const problem = "There are no tests: no file is named test_*.py or *.test.js.";
    return [{ name: "tests", command: "none", exitCode: null, problem, output: "" }];
  }
  return runChecks(project, "tests", commands, signal, (output, { counts }) =>
    (testsPassed(output) ?? (counts ? 0 : 1)) > 0 ? undefined : "No test ran to its end and passed.",
  );
}

/**
 * Tests that pass without the work prove nothing. This runs them with the program's files as they
 * first were, or with those files empty, and passes only if they then fail.
 */
export async function runControl(
  project: Project,
  commands: readonly Command[],
  against: "original" | "empty",
  signal: AbortSignal,
): Promise<Check> {
  const originals = new Set(against === "original" ? project.original.list() : []);
  const withoutTheWork = (path: string): ConfinedFolder => {
    const copy = freshCopy(project.files, path);
    const work = against === "original" ? project.changes().map((change) => change.path) : copy.list();
    for (const file of work.filter(isProgram)) {
      copy.write(file, originals.has(file) ? project.original.read(file) : hollowed(file, copy));
    }
    return copy;
  };
  const results = await onCopy(project, withoutTheWork, commands, signal);
  const exitCode = results.find((each) => each.exitCode !== 0)?.exitCode ?? 0;
  const where = originals.size > 0 ? "on the original code" : "with the program's files emptied";
  const problem = exitCode === 0 ? `The tests also pass ${where}, so they don't check the work.` : undefined;
  return { name: "control", command: `the tests, ${where}`, exitCode, problem, output: "" };
}

/** An empty file whose names can still be imported, so that a test must use them to fail. */
function hollowed(file: string, folder: ConfinedFolder): string {
  if (file.endsWith(".py")) return 'def __getattr__(name):\n    if name.startswith("__"): raise AttributeError(name)\n';
  if (!/\.m?[jt]s$/.test(file)) return "";
  const source = folder.read(file).toString();
  const declared = source.matchAll(/^export (?:async )?(?:function\*?|class|const|let) ([\w$]+)/gm);
  const names = [...new Set([...declared].map(([, name]) => `export let ${name};`))];
  return [...names, /^export default /m.test(source) ? "export default null;" : ""].join("\n");
}

const smokeCommand = ({ smoke }: Smoke): Command[] => [{ shown: smoke, script: smoke }];

export async function runSmoke(project: Project, run: Smoke, signal: AbortSignal): Promise<Check[]> {
  const [idle] = await idleSmokeFinding(project, run, signal);
  const { smokeOutput = "" } = run;
  return runChecks(project, "smoke", smokeCommand(run), signal, (output) =>
    output.includes(smokeOutput) ? idle : `It did not print ${JSON.stringify(smokeOutput)}.`,
  );
}

/** A finding if the smoke run passes with no program there. */
export async function idleSmokeFinding(project: Project, run: Smoke, signal: AbortSignal): Promise<string[]> {
  const results = await onCopy(project, (path) => freshCopy(undefined, path), smokeCommand(run), signal);
  return results
    .filter(({ exitCode, output }) => exitCode === 0 && output.includes(run.smokeOutput ?? ""))
    .map(() => "The smoke run also passes in an empty folder, so it doesn't run the program.");
}
