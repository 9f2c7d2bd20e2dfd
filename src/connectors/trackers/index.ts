import type { TableOptions } from "../tables/index.js";
import type { TaskOptions, TaskSet } from "./task.js";

export { forEachTask, type PackedTasks, packTasks, unpackTasks } from "./packed.js";
export {
  DATE_ORDERS,
  FIELDS as TASK_FIELDS,
  isOpen,
  MAX_TASKS,
  type SourceNote,
  STATES as TASK_STATES,
  type State as TaskState,
  type TaskMapping,
  type TaskOptions,
  type TaskRecord,
  type TaskSet,
} from "./task.js";

/** Reads a tracker's export: CSV, TSV, xlsx or JSON. */
export async function readTasks(path: string, options: TaskOptions & TableOptions = {}): Promise<TaskSet> {
  return (await import("./read.js")).readFileTasks(path, options);
}

/** Reads a list of records, or issues as a tracker's API gives them. `name` is the source's, for messages. */
export async function tasksFromJson(value: unknown, options: TaskOptions & { name?: string } = {}): Promise<TaskSet> {
  return (await import("./read.js")).readJsonTasks(value, options);
}
