import type { ConfinedFolder } from "skillwright/sandbox";
import { inline } from "./fields.js";
import { writeWhole } from "./project.js";

export interface Task {
  id: string;
  title: string;
  detail: string;
  criteria: string[];
  dependsOn: string[];
  status: "TODO" | "DOING" | "DONE" | "BLOCKED";
  /** What later tasks must know, or why this one is blocked. */
  handover?: string;
  files?: string[];
}

export function readBoard(documents: ConfinedFolder): Task[] {
  return documents.has("tasks.json") ? JSON.parse(documents.read("tasks.json").toString()) : [];
}

/** Keeps the tasks as tasks.json, and as tasks.md for people. */
export function writeBoard(documents: ConfinedFolder, tasks: readonly Task[]): void {
  writeWhole(documents, "tasks.json", JSON.stringify(tasks, null, 2));
  const rows = tasks.map(({ id, status, title, criteria, dependsOn, handover = "" }) =>
    [id, status, title, criteria.join(", "), dependsOn.join(", "), handover].map(inline).join(" | "),
  );
  const head = ["Task | Status | Title | Criteria | Depends on | Note", "--- | --- | --- | --- | --- | ---"];
  documents.write("tasks.md", `# Tasks\n\n${[...head, ...rows].map((row) => `| ${row} |\n`).join("")}`);
}

export function putTask(documents: ConfinedFolder, task: Task): void {
  const tasks = new Map(readBoard(documents).map((each) => [each.id, each]));
  writeBoard(documents, [...tasks.set(task.id, task).values()]);
}

/** The tasks that aren't done, and a fix task for what a gate found. */
export function tasksToDo(board: readonly Task[], findings: readonly string[]): Task[] {
  const open = board.filter(({ status }) => status !== "DONE");
  if (findings.length === 0) return open;
  const id = `F${board.filter((task) => task.id.startsWith("F")).length + 1}`;
  const detail = findings.join("\n\n");
  const criteria = [...new Set(detail.match(/\bAC\d+\b/g))];
  return [...open, { id, title: "Fix what the checks found", detail, criteria, dependsOn: [], status: "TODO" }];
}

/** For each criterion, the files that its tasks wrote. */
export function filesByCriterion(board: readonly Task[]): Record<string, string[]> {
  const files: Record<string, string[]> = {};
  for (const task of board) {
    for (const id of task.criteria) files[id] = [...(files[id] ?? []), ...(task.files ?? [])];
  }
  return files;
}
