import { Skill, type Step } from "skillwright";
import { z } from "zod";
import { checkFields, project } from "../engineering_workflow/fields.js";
import { openProject } from "../engineering_workflow/project.js";
import { isProgram, lintCommands, testCommands } from "./commands.js";
import { resultsPage } from "./page.js";
import { type Check, runChecks, runControl, runSmoke, runTests } from "./trials.js";

type At<K extends VerifyProject["procedure"][number] | "terminate"> = Step<VerifyProject, K>;

export default class VerifyProject extends Skill {
  readonly name = "verify_project";
  readonly description =
    "Use when a project's static checks, unit tests and smoke run must be executed in a sandbox, with the results recorded from exit codes.";
  readonly notFor = ["writing or fixing tests", "reviewing code", "checking data files"];
  readonly category = "engineering";
  readonly triggers = ["run the tests", "verify the project", "smoke test", "运行测试", "跑单元测试", "冒烟测试"];
  readonly examples = [
    "Run the unit tests in ./api and tell me whether they pass",
    "跑一下这个项目的单元测试和冒烟测试",
  ];
  readonly input = z.strictObject({
    project,
    ...checkFields,
    expectChange: z.boolean().optional().describe("fail if the workspace's project is still as it was copied"),
  });
  readonly waivers = { too_many_options: "Each option replaces one default check, and none depends on a model." };
  readonly procedure = ["lint", "test", "control", "smoke", "record"] as const;

  async lint(step: At<"lint">) {
    const project = openProject(step);
    return runChecks(project, "static", lintCommands(project, await project.sandbox(), step.input.lint), step.signal);
  }

  async test(step: At<"test">) {
    const project = openProject(step);
    return runTests(project, testCommands(project, await project.sandbox(), step.input.test), step.signal);
  }

  async control(step: At<"control">): Promise<Check[]> {
    if (step.test.some(({ problem }) => problem)) return [];
    const { test, refactor, expectChange } = step.input;
    const project = openProject(step);
    const changes = project.changes();
    if (expectChange && changes.length === 0) {
      const problem = "No file of the project has changed, so the work is not done.";
      return [{ name: "control", command: "compare with the original", exitCode: null, problem, output: "" }];
    }
    const against = !refactor && (expectChange || changes.some(({ path }) => isProgram(path))) ? "original" : "empty";
    return [await runControl(project, testCommands(project, await project.sandbox(), test), against, step.signal)];
  }

  smoke(step: At<"smoke">) {
    const { smoke, smokeOutput } = step.input;
    return smoke ? runSmoke(openProject(step), { smoke, smokeOutput }, step.signal) : [];
  }

  async record(step: At<"record">) {
    const checks = [...step.lint, ...step.test, ...step.control, ...step.smoke];
    const failed = checks.filter(({ problem }) => problem);
    const page = resultsPage(checks);
    openProject(step).documents.write("test-results.md", page);
    await step.attach("test-results.md", page);
    const open = failed.map(({ name, problem }) => `${name}: ${problem}`);
    step.note({ done: `Verification ${open.length > 0 ? "failed" : "passed"}.`, files: ["test-results.md"], open });
    if (step.lint.length === 0) {
      step.addRisk({ code: "check_skipped", severity: "low", message: "No static check ran. Name one in `lint`." });
    }
    if (open.length > 0) step.addRisk({ code: "checks_failed", severity: "high", message: open.join(" ") });
    return {
      passed: failed.length === 0,
      findings: failed.map(({ name, command, problem, output }) =>
        `${name} (${command}): ${problem}\n${output}`.trim(),
      ),
      checks: checks.map(({ name, command, exitCode, problem }) => ({ name, command, exitCode, passed: !problem })),
    };
  }

  terminate({ record }: At<"terminate">) {
    return { artifacts: record };
  }
}
