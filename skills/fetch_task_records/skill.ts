import { Skill, type Step } from "skillwright";
import {
  fetchTasks,
  isLiveSource,
  isOpen,
  type PackedTasks,
  packTasks,
  readTasks,
  type TaskSet,
  tasksFromJson,
} from "skillwright/connectors";
import { z } from "zod";
import { sourceFields } from "./input.js";
import { risksOf } from "./notes.js";

type At<K extends FetchTaskRecords["procedure"][number] | "terminate"> = Step<FetchTaskRecords, K>;

export default class FetchTaskRecords extends Skill {
  readonly name = "fetch_task_records";
  readonly description =
    "Use when tasks, issues or tickets must be read from Jira, GitHub, Linear or a tracker's export as plain records, or to see how its columns and statuses are understood.";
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
    openOnly: z.boolean().optional().describe("leave out what is done or cancelled, which makes a live fetch quicker"),
    packed: z.boolean().optional().describe("give the tasks as `packed`, for unpackTasks: far quicker for very many"),
  });
  readonly output = z.object({
    tasks: z.custom<TaskSet["tasks"]>().describe("the records; empty when they are packed"),
    packed: z.custom<PackedTasks | null>(),
    source: z.custom<TaskSet["source"]>(),
    mapping: z.custom<TaskSet["mapping"]>().describe("the columns that were read, and what each status was taken for"),
    notes: z.custom<TaskSet["notes"]>(),
  });
  readonly waivers = {
    too_many_options: "Only `source` is needed; each option is a flag, and errors name the one to set.",
  };
  readonly procedure = ["read_source"] as const;

  async read_source(step: At<"read_source">) {
    const { input, run, resolvePath, signal, addRisk } = step;
    const { source, packed, ...options } = input;
    const settings = { ...options, timezone: options.timezone ?? run.trigger.timezone, signal };
    const found = await (isLiveSource(source)
      ? fetchTasks(step, source, settings)
      : typeof source === "string"
        ? readTasks(resolvePath(source), settings)
        : tasksFromJson(source, settings));
    if (input.openOnly) found.tasks = found.tasks.filter(isOpen);
    risksOf(found.notes).forEach(addRisk);
    const tasks = packed ? { tasks: [], packed: packTasks(found.tasks) } : { packed: null };
    return { ...found, ...tasks };
  }

  terminate({ read_source }: At<"terminate">) {
    return { artifacts: read_source };
  }
}
