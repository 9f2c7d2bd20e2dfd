import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { anthropicStandIn } from "../support/anthropic-stand-in.js";
import {
  approving,
  DONE,
  engineering,
  engineerScript,
  evidenceOf,
  ISSUE,
  PLAN,
  RIGHT,
  roleOf,
  writing,
} from "../support/engineering.js";
import { eventually, startNode } from "../support/processes.js";
import { ROOT, tempDir, tempProject, writeFiles } from "../support/project.js";

const useNative = () => {
  vi.stubEnv("SKILLWRIGHT_SANDBOX", "native");
  onTestFinished(() => vi.unstubAllEnvs());
};

test.each(["native", "portable"])(
  "killed in each stage, the workflow repeats only the interrupted model calls (%s)",
  async (kind) => {
    const script = engineerScript();
    const nameOf = (request) => {
      const { task = "" } = evidenceOf(request);
      return `${roleOf(request)} ${request.turn} ${task}`.trim();
    };
    const kills = [
      "plan 0",
      "implement 1 Test centuries",
      "implement 0 Fix what the checks found",
      "review 0",
      "deliver 0",
    ];
    const pending = new Set(kills);
    const api = await anthropicStandIn((request) =>
      pending.delete(nameOf(request)) ? { hang: true } : script(request),
    );
    const dir = tempProject({
      "main.js": `import { createRuntime } from "skillwright";
        import Workflow from ${JSON.stringify(join(ROOT, "dist/skills/engineering_workflow/skill.js"))};
        const runtime = createRuntime({ skills: [Workflow], lease: "2s" });
        const input = { request: ${JSON.stringify(ISSUE)}, out: "leap" };
        console.log(JSON.stringify(await runtime.runSkill("engineering_workflow", { input, key: "leap" })));`,
    });
    const start = () => startNode(dir, ["main.js"], { ...api.env, SKILLWRIGHT_SANDBOX: kind });

    for (const kill of kills) {
      const { child, exited } = start();
      await eventually(() => expect(pending).not.toContain(kill), 120_000);
      child.kill("SIGKILL");
      await exited;
    }
    const last = start();
    await last.exited;
    const { status, artifacts } = JSON.parse(last.stdout);
    expect(status).toBe("success");
    expect(readFileSync(join(dir, "leap/leap.py"), "utf8")).toBe(RIGHT);
    const names = api.requests.map(nameOf);
    expect(names.filter((name, index) => names.indexOf(name) < index)).toEqual(kills);
    expect(readFileSync(join(artifacts.workspace, "progress.md"), "utf8").match(/^- .*/gm)).toEqual([
      "- Settled 2 acceptance criteria.",
      "- Planned 2 tasks.",
      "- T1 DONE: Write is_leap",
      "- T2 DONE: Test centuries",
      "- Verification failed.",
      "- F1 DONE: Fix what the checks found",
      "- Verification passed.",
      "- Review: approved.",
      "- Wrote the delivery.",
    ]);
  },
);

test("an existing Node project keeps its test script and packages, and a review sends it back", async () => {
  useNative();
  const project = tempDir();
  writeFiles(project, {
    "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
    "node_modules/century/index.js": "module.exports = 100;",
    "leap.js": "export const isLeap = (year) => year % 4 === 0;",
  });
  const tests = `import assert from "node:assert"; import test from "node:test"; import { isLeap } from "./leap.js";
    test("1900", () => assert(!isLeap(1900)));`;
  const version = (rest) => `import c from "century"; export const isLeap = (y) => y % 4 === 0 && (y % c > 0${rest});`;
  const problem = { file: "leap.js", problem: "2000 is one (AC2).", blocking: true };
  let reviews = 0;
  const { api, run } = await engineering({
    plan: () => [
      {
        answer: {
          ...PLAN,
          smoke: `node -e 'import("./leap.js").then((m) => console.log(m.isLeap(2024)))'`,
          smokeOutput: "true",
          tasks: [{ ...PLAN.tasks[0], criteria: ["AC1", "AC2"] }],
        },
      },
    ],
    implement: ({ task }) => [
      writing({ "leap.js": version(task.startsWith("Fix") ? " || y % 400 === 0" : ""), "leap.test.js": tests }),
      { tool: "shell", input: { command: "npm test" } },
      DONE,
    ],
    review: (evidence) => [{ answer: { ...approving(evidence).answer, problems: reviews++ ? [] : [problem] } }],
  });
  const result = await run("engineering_workflow", { request: ISSUE, project, out: project });
  expect(result).toMatchObject({ status: "success", risks: [] });
  expect(readFileSync(join(project, "leap.js"), "utf8")).toContain("y % 400");
  const fix = api.requests.findLast((request) => roleOf(request) === "implement");
  expect(evidenceOf(fix).criteria).toEqual([{ id: "AC2", text: "1900 is not" }]);
  expect(fix.last).toMatch(/^Exit code 0[\s\S]*pass 1/);
});

test("node --test must count a passing test that uses the program", async () => {
  useNative();
  const { run } = await engineering();
  const verify = async (test) => {
    const project = tempDir();
    const imports = 'import assert from "node:assert"; import test from "node:test"; import { one } from "./one.mjs";';
    writeFiles(project, { "one.mjs": "export const one = 1;", "one.test.mjs": imports + test });
    return (await run("verify_project", { project })).artifacts.findings.join();
  };
  expect(await verify('test("one", () => assert.equal(one, 1));')).toBe("");
  expect(await verify('test("one", () => assert(true));')).toContain("also pass with");
  expect(await verify('test.skip("one", () => assert.equal(one, 1));')).toContain("No test ran");
});

/** Each task has a criterion, a module and a test of its own. Every agent reads the files that it is pointed to. */
async function largestPrompts(size) {
  const numbers = Array.from({ length: size }, (_, index) => index + 1);
  const reading = (paths) => ({ toolCalls: paths.map((path) => ({ name: "read_file", input: { path } })) });
  const tasks = numbers.map((n) => ({
    title: `Write times${n}`,
    detail: `In times${n}.py, with a test.`,
    criteria: [`AC${n}`],
    dependsOn: n > 1 ? [n - 1] : [],
  }));
  const smoke = `python3 -c 'import times2; print(times2.times(21))'`;
  const { api, run } = await engineering({
    plan: () => [{ answer: { ...PLAN, smoke, smokeOutput: "42", tasks } }],
    implement({ task }) {
      const [n] = task.match(/\d+/);
      const test = `import unittest, times${n}\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(times${n}.times(1), ${n})\n`;
      const files = { [`times${n}.py`]: `def times(x):\n    return x * ${n}\n`, [`test_times${n}.py`]: test };
      return [
        { tool: "list_files" },
        writing(files),
        { tool: "shell", input: { command: `python3 -m unittest test_times${n}` } },
        DONE,
      ];
    },
    review: (evidence) => [reading(evidence.files.map((file) => file.split(" ")[0])), approving(evidence)],
  });
  const request = `Build multipliers.\n\nDone when:\n${numbers.map((n) => `- times${n} multiplies by ${n}`).join("\n")}`;
  expect((await run("engineering_workflow", { request })).status).toBe("success");
  const largest = {};
  for (const each of api.requests) largest[roleOf(each)] = Math.max(largest[roleOf(each)] ?? 0, each.text.length);
  return largest;
}

test("from 4 tasks to 40, the largest prompt grows by less than 20%", async ({ annotate }) => {
  useNative();
  const [few, many] = [await largestPrompts(4), await largestPrompts(40)];
  await annotate(`Largest request, in characters: ${JSON.stringify({ few, many })}`);
  expect(Math.max(...Object.values(many)) / Math.max(...Object.values(few))).toBeLessThan(1.2);
});
