import { SkillError } from "../../core/errors.js";
import { type TaskOptions, type TaskSet, tasksFromJson } from "../trackers/index.js";
import { openSource, type SourceStep } from "./source.js";

/** Fetches all of a live source's tasks, or throws. With `openOnly`, the source may leave out finished ones. */
export async function fetchTasks(
  step: SourceStep,
  from: string,
  { openOnly = false, ...options }: TaskOptions & { openOnly?: boolean } = {},
): Promise<TaskSet> {
  const { name, source } = await openSource(step, from);
  const entries = await source.fetch({ openOnly, descriptions: options.descriptions ?? false, signal: step.signal });
  // A page of an API would be read as if it were all there is.
  if (!Array.isArray(entries))
    throw new SkillError("unreadable_tasks", `The source ${name} must give a list of tasks.`);
  return tasksFromJson(entries, { ...options, name });
}
