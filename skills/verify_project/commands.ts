import type { Sandbox } from "skillwright/sandbox";
import type { Project } from "../engineering_workflow/project.js";

const PYTHON_TEST = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;
const NODE_TEST = /(\.test|(^|\/)test([-_][^/]*)?)\.[cm]?js$/;
const TEST_SUPPORT = /(^|[/._-])(tests?|specs?|__tests__|conftest|fixtures|testdata)([/._-]|$)/i;
const SETTINGS =
  /(^|\/)(\.[^/]*|package(-lock)?\.json|tsconfig[^/]*|Makefile|go\.(mod|sum)|pom\.xml|[^/]*\.(toml|cfg|ini|lock|config\.\w+))$/;

const NODE_TESTS = 'node --test --test-reporter=tap "$@"';
// The portable node exits with 0 after an unhandled rejection, so a failing test could pass there.
const NO_NODE_TESTS = 'echo "JavaScript tests need the native sandbox." >&2; exit 1';

export interface Command {
  /** For people. */
  shown: string;
  script: string;
  args?: string[];
  /** Whether its output must count at least one test that passed. */
  counts?: boolean;
}

const given = (script: string): Command => ({ shown: script, script });
const over = (files: string[], shown: string, script: string, counts = false): Command[] =>
  files.length === 0 ? [] : [{ shown, script, args: files, counts }];

/** Whether a file is part of what is tested, and not a test or a setting that tests need. */
export const isProgram = (file: string): boolean =>
  ![PYTHON_TEST, TEST_SUPPORT, SETTINGS].some((pattern) => pattern.test(file));

/** By default it checks the changed files or, if there are none, all. A project's old faults are not the work's. */
export function lintCommands({ files, changes }: Project, { kind }: Sandbox, lint?: string): Command[] {
  if (lint) return [given(lint)];
  const changed = changes().flatMap(({ path, change }) => (change === "deleted" ? [] : path));
  const subject = changed.length > 0 ? changed : files.list();
  const named = (ending: RegExp): string[] => subject.filter((file) => ending.test(file));
  const parse = "import ast, sys; [ast.parse(open(name, 'rb').read(), name) for name in sys.argv[1:]]";
  const scripts = kind === "native" ? named(/\.[cm]?js$/) : [];
  return [
    ...over(named(/\.py$/), "Python syntax", `python3 -c "${parse}" "$@"`),
    ...over(scripts, "node --check", 'for file in "$@"; do node --check "./$file" || exit; done'),
  ];
}

/** The user's command, else the original project's, else a fixed one. No model has a say in it. */
export function testCommands(project: Project, { kind }: Sandbox, test?: string): Command[] {
  const own = ownCommand(project, test);
  if (own) return [{ shown: own, script: `PATH="$PWD/node_modules/.bin:$PATH"\n${own}` }];
  const named = (pattern: RegExp): string[] =>
    project.files.list().flatMap((file) => (pattern.test(file) ? `./${file}` : []));
  const python = named(PYTHON_TEST).map((file) => file.slice(2, -3).replaceAll("/", "."));
  return [
    ...over(python, "python3 -m unittest", 'python3 -m unittest -- "$@"', true),
    ...over(named(NODE_TEST), "node --test", kind === "native" ? NODE_TESTS : NO_NODE_TESTS, true),
  ];
}

/** In words for an agent. */
export function howTestsRun(project: Project, { kind }: Sandbox, test?: string): string {
  const own = ownCommand(project, test);
  if (own) return `Tests are run with: ${own}`;
  const node = kind === "native" ? "*.test.js is run with node --test." : "JavaScript can't be tested here.";
  return `Files named test_*.py are run with unittest, from the project's top folder. ${node}`;
}

function ownCommand({ original }: Project, test?: string): string | undefined {
  if (test || !original.has("package.json")) return test;
  const script = JSON.parse(new TextDecoder().decode(original.read("package.json"))).scripts?.test;
  // npm init writes a script that only says that there are no tests.
  return typeof script === "string" && !script.includes("no test specified") ? script : undefined;
}

/** How many tests passed, if the output has the summary of unittest or of node --test. */
export function testsPassed(output: string): number | undefined {
  const last = (pattern: RegExp): string | undefined => [...output.matchAll(pattern)].at(-1)?.[1];
  const ran = last(/^Ran (\d+) tests? in /gm) ?? last(/^[#ℹ] pass (\d+)$/gm);
  if (ran === undefined) return undefined;
  const unproven = last(/^OK \((.*)\)$/gm)?.match(/\d+/g) ?? [];
  return unproven.reduce((count, each) => count - Number(each), Number(ran));
}
