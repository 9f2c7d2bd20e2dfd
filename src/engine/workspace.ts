import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Note } from "../core/context.js";
import type { Environment } from "./environment.js";
import type { Execution } from "./execution.js";

export function workspacePath({ env, run }: Execution): string {
  return join(env.workspacesDir, run.setting.workspace ?? run.rootId);
}

export function workspaceOf(execution: Execution): string {
  const path = workspacePath(execution);
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** Called with the ids of runs that have been pruned. */
export async function removeWorkspaces(env: Environment, runIds: readonly string[]): Promise<void> {
  for (const id of runIds) await rm(join(env.workspacesDir, id), { recursive: true, force: true });
}

function notesSoFar({ parent, progress }: Execution): Note[] {
  return [...(parent ? notesSoFar(parent) : []), ...progress.rows.flatMap((row) => row.detail.notes ?? [])];
}

export function summariseNotes(execution: Execution, budget = 4000): string {
  return notesSoFar(execution)
    .map((note) => `- ${note.done}`)
    .join("\n")
    .slice(-budget);
}

/** Called once a row with notes is committed. */
export function onNotesCommitted(_execution: Execution): void {}
