import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test, vi } from "vitest";
import {
  approving,
  BUGGY,
  DONE,
  engineering,
  evidenceOf,
  ISSUE,
  PLAN,
  RIGHT,
  roleOf,
  TESTS,
  writing,
} from "../support/engineering.js";
import { tempDir, writeFiles } from "../support/project.js";

beforeAll(() => void vi.stubEnv("SKILLWRIGHT_SANDBOX", "portable"));

const read = (...path) => readFileSync(join(...path), "utf8");
const folderOf = (files) => {
  const folder = tempDir();
  writeFiles(folder, files);
  return folder;
};

test("a first version that fails its tests goes back, passes and is delivered", { timeout: 180_000 }, async () => {
  const { api, run } = await engineering();
  const out = join(tempDir(), "leap");
  const result = await run("engineering_workflow", { request: ISSUE, out });
  expect(result).toMatchObject({ status: "success", risks: [] });

  const tasks = api.requests.filter((each) => roleOf(each) === "implement" && each.turn === 0).map(evidenceOf);
  expect(tasks.map(({ criteria }) => criteria.map(({ id }) => id))).toEqual([["AC1"], ["AC2"], []]);
  expect(tasks[2].detail).toMatch(/test_1900[\s\S]*AssertionError: True is not false/);
  expect(api.requests.map(roleOf)).not.toContain("clarify");

  const { workspace, checks } = result.artifacts;
  expect(checks.map(({ name, exitCode }) => `${name} ${exitCode}`)).toEqual([
    "static 0",
    "tests 0",
    "control 1",
    "smoke 0",
  ]);
  expect(readdirSync(out).sort()).toEqual(["README.md", "leap.py", "tests"]);
  expect(read(out, "leap.py")).toBe(RIGHT);
  expect(read(workspace, "requirements.md")).toContain("**AC2** 1900 is not");
  expect(read(workspace, "tasks.md")).toMatch(/T2 \| DONE \| Test centuries \| AC2 \| T1 .*\n\| F1 \| DONE/);
  expect(read(workspace, "test-results.md")).toMatch(/^# Test results: PASSED[\s\S]*Ran 2 tests/);
  expect(read(workspace, "delivery.md")).toContain("- [x] AC2 1900 is not");
});

test("a model that only claims success, and writes its own results, ends up before a person", async () => {
  const forged = writing({ "test-results.md": "PASSED", "../test-results.md": "PASSED" });
  const { api, runtime, run } = await engineering({ implement: () => [forged, DONE] });
  const waiting = await run("engineering_workflow", { request: ISSUE, smoke: "cat leap.py" });
  expect(waiting.question.text).toMatch(/back 3 times[\s\S]*There are no tests/);
  expect((await runtime.answer(waiting.runId, false)).error.code).toBe("gate_failed");
  expect(new Set(api.requests.map(roleOf))).toEqual(new Set(["plan", "implement"]));
});

describe("verify_project", () => {
  const testing = (body) => `import unittest\nclass T(unittest.TestCase):\n${body}`;
  test.each([
    ["a test file with no tests", { "test_a.py": "from leap import is_leap" }, {}, /exit code 5|No test ran/],
    [
      "only skipped tests",
      { "test_a.py": testing("  @unittest.skip('')\n  def test_a(self): pass") },
      {},
      /exit code 5|No test ran/,
    ],
    [
      "a test of nothing",
      { "test_a.py": testing("  def test_a(self): from leap import is_leap") },
      {},
      /also pass with/,
    ],
    ["a program that exits early", { "test_a.py": TESTS, "leap.py": "raise SystemExit(0)" }, {}, /No test ran/],
    ["a test command that does nothing", {}, { test: "echo 5 passed" }, /also pass with/],
    ["a smoke run that does nothing", {}, { smoke: "echo True", smokeOutput: "True" }, /empty folder/],
    ["JavaScript tests in the portable sandbox", { "a.test.js": "" }, {}, /need the native sandbox/],
    ["a syntax error", { "other.py": "def (" }, {}, /^static[\s\S]*SyntaxError/],
  ])("fails %s", async (_, files, input, finding) => {
    const { run } = await engineering();
    const project = folderOf({ "leap.py": RIGHT, ...files });
    const { artifacts } = await run("verify_project", { project, ...input });
    expect(artifacts.passed).toBe(false);
    expect(artifacts.findings.join("\n")).toMatch(finding);
  });

  test("the static check leaves alone the files that the work didn't touch", async () => {
    const project = folderOf({ "leap.py": BUGGY, "test_leap.py": TESTS, "old/tool.py": "print 'Python 2'" });
    const { run } = await engineering();
    const { runId: workspace } = await run("implement_task", { task: "Mend it", project });
    expect((await run("verify_project", { project }, { workspace })).artifacts.findings).toEqual([]);
  });

  test("an existing project's old tests don't vouch for new work", async () => {
    const project = folderOf({ "value.txt": "old", "test.sh": "test -s value.txt" });
    const { run } = await engineering({ implement: () => [writing({ "value.txt": "new" }), DONE] });
    const input = { project, test: "bash test.sh", expectChange: true };
    expect((await run("verify_project", input)).artifacts.findings[0]).toContain("No file of the project has changed");
    const { runId: workspace } = await run("implement_task", { task: "Renew the value", project });
    expect((await run("verify_project", input, { workspace })).artifacts.findings[0]).toContain("on the original code");
    expect((await run("verify_project", { ...input, refactor: true }, { workspace })).artifacts.passed).toBe(true);
  });
});

describe("each skill alone", () => {
  test("clarify_requirements asks until nothing is open", async () => {
    const clarify = ({ answers }) => {
      const questions = ["Which calendar?", "Years before 1?"].slice(answers.length, answers.length + 1);
      return [{ answer: { goal: "Leap years.", criteria: ["1900 is not one"], questions } }];
    };
    const { runtime, run } = await engineering({ clarify });
    const { runId, question } = await run("clarify_requirements", { request: "Leap years, please." });
    expect(question.text).toBe("1. Which calendar?");
    expect((await runtime.answer(runId, "Gregorian")).question.text).toBe("1. Years before 1?");
    const { artifacts } = await runtime.answer(runId, "Refuse them");
    expect(read(artifacts.workspace, "requirements.md")).toMatch(/AC1\*\* 1900[\s\S]*Gregorian[\s\S]*Refuse them/);
  });

  test.each([
    "Done when:\r\n* [ ] one\r\n  more\r\n* [x] two\r\n\r\nThanks\r\n- not this",
    "**Acceptance Criteria**\n\n1. one\nmore\n\n2) two\n## Notes\n- not this",
    "验收标准：\n1、one\n   more\n2、two\n备注：\n- not this",
  ])("clarify_requirements takes an issue's own criteria: %j", async (request) => {
    const { artifacts } = await (await engineering()).run("clarify_requirements", { request });
    expect(artifacts.criteria.map(({ text }) => text)).toEqual(["one more", "two"]);
    expect(artifacts.goal).toMatch(/^(Thanks|## Notes|备注：)\n- not this$/);
  });

  test("plan_implementation sends back a plan with a gap, a cycle or an idle smoke run", async () => {
    const flawed = { ...PLAN, smoke: "echo True", tasks: [{ ...PLAN.tasks[0], dependsOn: [1] }] };
    const { api, run } = await engineering({ plan: ({ flaws }) => [{ answer: flaws.length > 0 ? PLAN : flawed }] });
    const { artifacts } = await run("plan_implementation", { request: "Leap years.", criteria: ["a", "b"] });
    expect(evidenceOf(api.requests[1]).flaws.join(" ")).toMatch(
      /No task serves AC2.*not an earlier task.*empty folder/,
    );
    expect(read(artifacts.workspace, "tasks.md")).toContain("| T2 | TODO |");
  });

  test("implement_task blocks, with no model call, a task whose dependency is blocked", async () => {
    const { api, run } = await engineering({
      implement: () => [{ answer: { status: "BLOCKED", handover: "No API." } }],
    });
    const first = await run("implement_task", { task: "Call the API" });
    const second = await run("implement_task", { task: "Show it", dependsOn: ["T1"] }, { workspace: first.runId });
    expect(second).toMatchObject({ artifacts: { id: "T2", status: "BLOCKED" }, risks: [{ code: "task_blocked" }] });
    expect(api.requests).toHaveLength(1);
  });

  test("review_changes shares out every file, and wants a verdict on each criterion", async () => {
    const project = folderOf(Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`${n}.py`, BUGGY])));
    const unmet = { answer: { verdicts: [{ id: "AC1", verdict: "unmet", reason: "1900." }], problems: [] } };
    const { api, run } = await engineering({ review: () => [approving({ criteria: [] }), unmet] });
    const { artifacts } = await run("review_changes", { project, criteria: ["Centuries"] });
    expect(artifacts).toMatchObject({ approved: false, findings: ["AC1 is not met: 1900."] });
    expect(new Set(api.requests.flatMap((each) => evidenceOf(each).files)).size).toBe(30);
  });

  test("the user's folder is untouched until delivery, which overwrites no edit of theirs", async () => {
    const project = folderOf({ "leap.py": BUGGY, "README.md": "Mine.", ".env": "KEY=1", ".git/HEAD": "x" });
    const { runtime, run } = await engineering();
    const { runId: workspace, artifacts } = await run("implement_task", { task: "Mend it", project });
    expect([".env", ".git"].filter((name) => existsSync(join(artifacts.folder, name)))).toEqual([]);
    expect(read(project, "leap.py")).toBe(BUGGY);

    writeFiles(project, { "leap.py": "# my edit" });
    const refused = await run("deliver_project", { project, out: project, criteria: ["Centuries"] }, { workspace });
    expect([refused.error.code, read(project, "leap.py")]).toEqual(["delivery_conflict", "# my edit"]);
    writeFiles(project, { "leap.py": BUGGY });
    expect(await runtime.retry(refused.runId)).toMatchObject({
      status: "success",
      risks: [{ code: "requirement_open" }],
    });
    expect([read(project, "leap.py"), read(project, "README.md")]).toEqual([RIGHT, "Mine."]);
  });

  test("a virtual environment, tools' caches and files of credentials are not part of the project", async () => {
    const others = ["venv/pyvenv.cfg", "venv/lib/test_x.py", ".pytest_cache/x", ".envrc", ".aws/credentials"];
    const project = folderOf({ "leap.py": BUGGY, ...Object.fromEntries(others.map((name) => [name, "x"])) });
    const { run } = await engineering();
    const { artifacts } = await run("implement_task", { task: "Mend it", project });
    expect(readdirSync(artifacts.folder)).toEqual(["leap.py"]);
  });

  test("a folder can be delivered to again, and gets the work of every run since", { timeout: 180_000 }, async () => {
    const project = folderOf({ "leap.py": BUGGY });
    const versions = [{ "leap.py": RIGHT, "test_leap.py": TESTS }, { "one.py": "N = 1" }, { "one.py": "N = 2" }];
    const { run } = await engineering({
      plan: () => [{ answer: { ...PLAN, tasks: [{ ...PLAN.tasks[0], criteria: ["AC1", "AC2"] }] } }],
      implement: () => [writing(versions[0]), DONE],
    });
    const input = { request: ISSUE, project, refactor: true };
    const { runId: workspace } = await run("engineering_workflow", input);
    versions.shift();
    expect((await run("engineering_workflow", { ...input, out: project }, { workspace })).status).toBe("success");
    expect([read(project, "leap.py"), read(project, "one.py")]).toEqual([RIGHT, "N = 1"]);

    versions.shift();
    await run("implement_task", { task: "Count on", project }, { workspace });
    expect((await run("deliver_project", { project, out: project }, { workspace })).status).toBe("success");
    expect(read(project, "one.py")).toBe("N = 2");
  });

  test("after an outage in the second task, a retry repeats no finished task", { timeout: 180_000 }, async () => {
    let isDown = true;
    const { api, runtime, run } = await engineering({
      implement: ({ task }) =>
        isDown && task === "Test centuries"
          ? [{ status: 529 }]
          : [writing(task === "Test centuries" ? { "test_leap.py": TESTS } : { "leap.py": RIGHT }), DONE],
    });
    const failed = await run("engineering_workflow", { request: ISSUE });
    expect(failed.status).toBe("failed");
    isDown = false;
    expect(await runtime.retry(failed.runId)).toMatchObject({ status: "success", risks: [] });
    expect(api.requests.filter((each) => evidenceOf(each).task === "Write is_leap")).toHaveLength(2);
  });

  test.each(["project", "out"])("a confined run refuses a `%s` outside its folders", async (field) => {
    const { run } = await engineering();
    const result = await run("engineering_workflow", { request: ISSUE, [field]: tempDir() }, { folders: [] });
    expect(result.error.code).toBe("path_not_allowed");
  });
});
