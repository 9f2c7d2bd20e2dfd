export { type Assignment, type AssignmentResult, assignTasks, requireAssignable } from "./assign.js";
export { fetchTasks } from "./fetch.js";
export { type Assignee, type FetchRequest, isLiveSource, type SourceStep, type TaskSource } from "./source.js";
