import { z } from "zod";
import type { Task } from "../engineering_workflow/board.js";
import { type Criterion, inline, text } from "../engineering_workflow/fields.js";

export const planSchema = z.object({
  approach: text.max(2000).describe("The language, layout and interfaces that every task must keep to"),
  smoke: text.describe("A command that runs the finished program once, as a user would"),
  smokeOutput: text.describe("A text that this run must print"),
  tasks: z
    .array(
      z.object({
        title: text.max(200),
        detail: text.max(4000),
        criteria: z.array(z.string()).describe("The ids of the criteria that it serves"),
        dependsOn: z.array(z.int()).describe("Earlier tasks' positions in this list, from 1"),
      }),
    )
    .min(1)
    .max(200),
});

type Plan = z.output<typeof planSchema>;

/** Tasks may depend only on earlier ones, so the list's order is the order of work and no cycle can form. */
export function flawsOf({ tasks }: Plan, criteria: readonly Criterion[]): string[] {
  const ids = criteria.map(({ id }) => id);
  const served = new Set(tasks.flatMap((task) => task.criteria));
  return [
    ...ids.filter((id) => !served.has(id)).map((id) => `No task serves ${id}.`),
    ...[...served].filter((id) => !ids.includes(id)).map((id) => `There is no criterion ${id}.`),
    ...tasks.flatMap(({ dependsOn }, index) =>
      dependsOn
        .filter((position) => position < 1 || position > index)
        .map((position) => `Task ${index + 1} depends on ${position}, which is not an earlier task.`),
    ),
  ];
}

export const tasksOf = ({ tasks }: Plan): Task[] =>
  tasks.map((task, index) => ({
    ...task,
    id: `T${index + 1}`,
    dependsOn: task.dependsOn.map((position) => `T${position}`),
    status: "TODO",
  }));

export const planPage = (plan: Plan): string =>
  [
    `# Plan\n\n${plan.approach}`,
    `## Smoke run\n\n${inline(plan.smoke)}\n\nIt must print: ${inline(plan.smokeOutput)}`,
    ...tasksOf(plan).map(({ id, title, detail }) => `## ${id}: ${inline(title)}\n\n${detail}`),
  ].join("\n\n");
