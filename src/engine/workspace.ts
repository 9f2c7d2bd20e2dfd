import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Note } from "../core/context.js";
import { SkillError } from "../core/errors.js";
import { notesOf, progressPage, summarise } from "../core/notes.js";
import type { Attempt } from "./attempt.js";
import type { Execution } from "./execution.js";
import { runLogger } from "./run-logger.js";

// With thousands of children, rewriting progress.md for each would cost more than their work.
const IDLE_PER_WRITE = 20;
const MANY_NOTES = 200;

/** For each root that has written progress.md here, when a child's notes may next rewrite it. */
const nextWrite = new WeakMap<Execution, number>();

export function workspacePath({ env, run }: Execution): string {
  return join(env.workspacesDir, run.setting.workspace ?? run.rootId);
}

export function workspaceOf({ execution, detail }: Attempt): string {
  const path = makeWorkspace(execution);
  detail.workspace = true;
  // A crash between a commit and the write that follows it leaves progress.md behind the rows.
  if (!nextWrite.has(rootOf(execution))) onNotesCommitted(execution);
  return path;
}

function makeWorkspace(execution: Execution): string {
  const path = workspacePath(execution);
  if (existsSync(path)) return path;
  if (hasBeenUsed(execution)) {
    const advice = "Put SKILLWRIGHT_WORKSPACES on a disk that every worker shares, then retry the run.";
    throw new SkillError("workspace_missing", `The workspace of this run is not at ${path} on this machine. ${advice}`);
  }
  const { workspacesDir } = execution.env;
  if (mkdirSync(workspacesDir, { recursive: true, mode: 0o700 }))
    writeFileSync(join(workspacesDir, ".gitignore"), "*\n");
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

function hasBeenUsed({ run, progress, called = [], parent }: Execution): boolean {
  const rows = [...progress.rows, ...called.flatMap((child) => child.rows)];
  if (run.setting.earlier?.usedWorkspace || rows.some((row) => row.detail.workspace)) return true;
  return parent !== undefined && hasBeenUsed(parent);
}

const rootOf = (execution: Execution): Execution => (execution.parent ? rootOf(execution.parent) : execution);

/** A run's committed notes. Its children's join its own rows only when the calling step ends. */
function settledNotes({ run, progress, called }: Execution): Note[] {
  const ofChildren = (called ?? []).flatMap((child) => notesOf(child.rows));
  return [...(run.setting.earlier?.notes ?? []), ...notesOf(progress.rows), ...ofChildren];
}

const notesAbove = (execution: Execution): Note[] => [
  ...(execution.parent ? notesAbove(execution.parent) : []),
  ...settledNotes(execution),
];

const notesBelow = (execution: Execution): Note[] => [
  ...settledNotes(execution),
  ...[...(execution.children ?? [])].flatMap(notesBelow),
];

export function summariseNotes(execution: Execution, budget = 4000): string {
  return summarise(notesAbove(execution), budget);
}

/** Rewrites progress.md from the committed rows. It is only a view, so a failure here doesn't fail the run. */
export function onNotesCommitted(execution: Execution): void {
  const root = rootOf(execution);
  const began = performance.now();
  if (execution !== root && began < (nextWrite.get(root) ?? 0)) return;
  // A failed call's row is where its finished children's notes are.
  const last = root.progress.rows.at(-1);
  const ofFailure = execution === root && last?.status === "failed" ? (last.detail.notes ?? []) : [];
  const notes = [...notesBelow(root), ...ofFailure];
  nextWrite.set(root, 0);
  if (notes.length === 0) return;
  try {
    const folder = makeWorkspace(execution);
    // Renaming shows no half-written page, and follows no link that a script left.
    const draft = `${folder}.${root.lease.token}.md`;
    writeFileSync(draft, progressPage(notes));
    renameSync(draft, join(folder, "progress.md"));
  } catch (err) {
    runLogger(execution).warn({ err }, "progress.md was not written");
  }
  if (notes.length > MANY_NOTES) nextWrite.set(root, began + (performance.now() - began) * IDLE_PER_WRITE);
}
