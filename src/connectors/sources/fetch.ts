import { SkillError } from "../../core/errors.js";
import { type TaskOptions, type TaskSet, tasksFromJson } from "../trackers/index.js";
import { openSource, type SourceStep } from "./source.js";

/** Fetches all of a live source's tasks, or throws. With `openOnly`, the source may leave out finished ones. */
export async function fetchTasks(step: SourceStep, from: string, options: TaskOptions = {}): Promise<TaskSet> {
  const { name, source } = await openSource(step, from);
  const { openOnly = false, descriptions = false } = options;
  const entries = await source.fetch({ openOnly, descriptions, signal: step.signal });
  // A page of an API would be read as if it were all there is.
  if (!Array.isArray(entries))
    throw new SkillError("unreadable_tasks", `The source ${name} must give a list of tasks.`);
  const found = await tasksFromJson(entries, { ...options, name });
  return { ...found, source: { ...found.source, live: true } };
}
