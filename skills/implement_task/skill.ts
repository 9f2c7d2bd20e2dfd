import { statSync } from "node:fs";
import { join } from "node:path";
import { agent, Skill, type Step } from "skillwright";
import { fileTools, shellTool } from "skillwright/sandbox";
import { z } from "zod";
import { putTask, readBoard, type Task } from "../engineering_workflow/board.js";
import { checkFields, criteria, numbered, project, text } from "../engineering_workflow/fields.js";
import { openProject } from "../engineering_workflow/project.js";
import { howTestsRun } from "../verify_project/commands.js";

type At<K extends ImplementTask["procedure"][number] | "terminate"> = Step<ImplementTask, K>;

const MOST_HANDOVERS = 5;

const TASK = `Do the one task in the evidence, and nothing else. Write its code and its tests, run them, and keep any README true.
Tests must fail without your code. Never weaken a test to make it pass. The checks are run again after you, by code.
If the task can't be done here, answer BLOCKED and say why.`;

const reportSchema = z.object({
  status: z.enum(["DONE", "BLOCKED"]),
  handover: text.max(500).describe("What later tasks must know, or why this one is blocked"),
});

export default class ImplementTask extends Skill {
  readonly name = "implement_task";
  readonly description =
    "Use when one small, well-defined coding task, alone or from a plan, must be written, with its unit tests, in a sandboxed copy of a project.";
  readonly notFor = ["building something end to end", "vague requests", "reviewing code"];
  readonly category = "engineering";
  readonly triggers = [
    "implement this task",
    "write the function",
    "code this",
    "task from the plan",
    "实现这个任务",
    "编写函数",
    "写代码",
  ];
  readonly examples = ["Implement the task: add a slugify function to utils.py", "实现这个任务：给解析器加上注释支持"];
  readonly input = z.strictObject({
    task: text.describe("what to do"),
    detail: z.string().default(""),
    criteria: criteria.default([]),
    approach: text.optional().describe("the design that all tasks keep to"),
    id: text.optional().describe("the task's id in tasks.md; by default, the next free one"),
    dependsOn: z.array(text).default([]).describe("ids of the tasks that must be DONE first"),
    project,
    test: checkFields.test,
  });
  readonly waivers = {
    too_many_options:
      "Only `task` is needed alone; the rest is the task's place in a plan, which the workflow fills in.",
  };
  readonly procedure = ["take", "write", "record"] as const;

  async take(step: At<"take">) {
    const { task: title, detail, dependsOn, criteria } = step.input;
    const { documents } = openProject(step);
    const board = readBoard(documents);
    const id = step.input.id ?? (await step.once("id", () => `T${board.length + 1}`));
    const ids = numbered(criteria).map((each) => each.id);
    const task: Task = { id, title, detail, dependsOn, criteria: ids, status: "DOING" };
    putTask(documents, task);
    const done = board.filter((each) => dependsOn.includes(each.id) && each.status === "DONE");
    return {
      task,
      waitsFor: dependsOn.filter((id) => !done.some((each) => each.id === id)),
      earlier: done.slice(-MOST_HANDOVERS).map(({ title, handover }) => ({ title, handover })),
      // By the disk's clock, since files' times are compared with it.
      startedAt: statSync(join(documents.path, "tasks.md")).mtimeMs,
    };
  }

  async write(step: At<"write">) {
    const { input, take } = step;
    if (take.waitsFor.length > 0)
      return { status: "BLOCKED" as const, handover: `It waits for ${take.waitsFor.join(", ")}.` };
    const project = openProject(step);
    const sandbox = await project.sandbox();
    const { task, detail, approach } = input;
    const tests = howTestsRun(project, sandbox, input.test);
    return agent({
      task: TASK,
      evidence: { task, detail, criteria: numbered(input.criteria), approach, earlier: take.earlier, tests },
      tools: [...fileTools(project.files.path), shellTool(sandbox)],
      answer: reportSchema,
    });
  }

  record(step: At<"record">) {
    const { take, write: report } = step;
    const { documents, files: folder } = openProject(step);
    const files = folder.list().filter((file) => statSync(join(folder.path, file)).ctimeMs > take.startedAt);
    const task = { ...take.task, ...report, files };
    putTask(documents, task);
    const done = `${task.id} ${task.status}: ${task.title}`;
    step.note({ done, files, [task.status === "DONE" ? "next" : "open"]: [report.handover] });
    if (task.status === "BLOCKED") {
      step.addRisk({ code: "task_blocked", severity: "medium", message: `${done}. ${report.handover}` });
    }
    return { id: task.id, ...report, files, folder: folder.path };
  }

  terminate({ record }: At<"terminate">) {
    return { artifacts: record };
  }
}
