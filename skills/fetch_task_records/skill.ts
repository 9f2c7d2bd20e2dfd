import { Skill, type Step } from "skillwright";
import { readTasks, tasksFromJson } from "skillwright/connectors";
import { z } from "zod";
import { sourceFields } from "./input.js";
import { risksOf } from "./notes.js";

type At<K extends FetchTaskRecords["procedure"][number] | "terminate"> = Step<FetchTaskRecords, K>;

export default class FetchTaskRecords extends Skill {
  readonly name = "fetch_task_records";
  readonly description =
    "Use when tasks, issues or tickets must be read from a tracker's export as plain records, or to see how its columns and statuses are understood.";
  readonly notFor = ["writing a report or a summary", "assigning tickets to people", "cleaning a spreadsheet"];
  readonly category = "tracking";
  readonly triggers = [
    "fetch tasks",
    "load tickets",
    "list issues",
    "task records",
    "读取任务",
    "获取任务记录",
    "拉取工单",
  ];
  readonly examples = ["Load the tickets in jira.csv as JSON", "把禅道导出的任务读取成记录"];
  readonly input = z.strictObject({
    ...sourceFields,
    descriptions: z.boolean().optional().describe("also give each task's description"),
  });
  readonly procedure = ["read_source"] as const;

  async read_source({ input: { source, ...options }, run, resolvePath, signal, addRisk }: At<"read_source">) {
    const settings = { ...options, timezone: options.timezone ?? run.trigger.timezone, signal };
    const found = await (typeof source === "string"
      ? readTasks(resolvePath(source), settings)
      : tasksFromJson(source, settings));
    risksOf(found.notes).forEach(addRisk);
    return found;
  }

  terminate({ read_source }: At<"terminate">) {
    return { artifacts: read_source };
  }
}
