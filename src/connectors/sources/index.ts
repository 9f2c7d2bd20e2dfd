export { type Assignment, type AssignmentResult, assignTasks, requireAssignable } from "./assign.js";
export { checkSources, type SourceCheck } from "./check.js";
export { fetchTasks } from "./fetch.js";
export type { SourceSettings } from "./settings.js";
export { type Assignee, type FetchRequest, isLiveSource, type SourceStep, type TaskSource } from "./source.js";
