import { agent, gate, Skill, type Step, sendBack } from "skillwright";
import { fileTools } from "skillwright/sandbox";
import { z } from "zod";
import { writeBoard } from "../engineering_workflow/board.js";
import { checkFields, criteria, numbered, project, request } from "../engineering_workflow/fields.js";
import { openProject } from "../engineering_workflow/project.js";
import { howTestsRun } from "../verify_project/commands.js";
import { idleSmokeFinding } from "../verify_project/trials.js";
import { flawsOf, planPage, planSchema, tasksOf } from "./plan.js";

type At<K extends PlanImplementation["procedure"][number] | "terminate"> = Step<PlanImplementation, K>;

const TASK = `Plan the work as small tasks, in the order in which they are to be done. Look at the project first.
Each task goes to someone who sees only that task, its criteria and your approach, and who also writes its tests.
Every criterion needs a task. If the evidence has flaws, they are those of your last plan: avoid them.`;

export default class PlanImplementation extends Skill {
  readonly name = "plan_implementation";
  readonly description =
    "Use when software work must be broken down into an implementation plan and ordered tasks with dependencies, before any code is written.";
  readonly notFor = ["writing the code", "assigning tickets to people", "building something end to end"];
  readonly category = "engineering";
  readonly triggers = [
    "implementation plan",
    "break down into tasks",
    "technical plan",
    "实现方案",
    "拆解任务",
    "开发计划",
  ];
  readonly examples = ["Break the search feature down into coding tasks", "给这个功能写实现方案并拆解任务"];
  readonly input = z.strictObject({ request, criteria: criteria.default([]), project, test: checkFields.test });
  readonly procedure = ["draft", "accept"] as const;

  async draft(step: At<"draft">) {
    const { input, findings: flaws } = step;
    const project = openProject(step);
    const sandbox = await project.sandbox();
    const criteria = numbered(input.criteria);
    const tests = howTestsRun(project, sandbox, input.test);
    return agent({
      task: `${TASK}\nThe code runs here: ${sandbox.description}`,
      evidence: { request: input.request, criteria, tests, flaws },
      tools: fileTools(project.files.path, { readOnly: true }),
      answer: planSchema,
    });
  }

  @gate({ backTo: "draft", times: 2 })
  async accept(step: At<"accept">) {
    const { input, draft, signal } = step;
    const project = openProject(step);
    const flaws = [...flawsOf(draft, numbered(input.criteria)), ...(await idleSmokeFinding(project, draft, signal))];
    if (flaws.length > 0) return sendBack(flaws);

    const tasks = tasksOf(draft);
    project.documents.write("plan.md", `${planPage(draft)}\n`);
    writeBoard(project.documents, tasks);
    step.note({ done: `Planned ${tasks.length} tasks.`, files: ["plan.md", "tasks.md"] });
    return tasks;
  }

  terminate({ draft, accept, workspace }: At<"terminate">) {
    return { artifacts: { ...draft, tasks: accept, workspace: workspace() } };
  }
}
