import { existsSync } from "node:fs";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SkillError } from "../core/errors.js";
import { notesOf } from "../core/notes.js";
import type { RunSetting } from "../core/records.js";
import { workspaceUsers } from "../store/workspace-users.js";
import type { Environment } from "./environment.js";

/** Ends the name of a file that lists the runs which keep a pruned run's workspace alive. */
const KEPT_FOR = ".kept-for";

/** What a run inherits from an earlier one. The notes are copied, so they outlive that run's rows. */
export async function pickUpWorkspace(
  { store, database }: Environment,
  runId: string,
  tenant: string | undefined,
): Promise<Pick<RunSetting, "workspace" | "earlier">> {
  const named = await store.get(runId);
  if (!named || named.tenant !== tenant) {
    const message = `\`workspace\` must be the id of an earlier run of this tenant, and "${runId}" is not.`;
    throw new SkillError("unknown_run", message);
  }
  const workspace = named.setting.workspace ?? named.rootId;
  // The folder is as its latest user left it, so that run's notes are the ones that describe it.
  const latestId = (await workspaceUsers(database, named.rootId)).get(workspace)?.at(-1) ?? named.rootId;
  const before = (await store.get(latestId))?.setting.earlier;
  const rows = await store.steps(latestId);
  const last = rows.at(-1);
  const ofFailure = last?.status === "failed" ? (last.detail.notes ?? []) : [];
  const notes = [...(before?.notes ?? []), ...notesOf(rows), ...ofFailure];
  const usedWorkspace = before?.usedWorkspace === true || rows.some((row) => row.detail.workspace);
  return { workspace, earlier: { notes, usedWorkspace } };
}

/** Deletes the workspaces that only the pruned runs used. */
export async function removeWorkspaces(
  { workspacesDir, database }: Environment,
  pruned: readonly string[],
): Promise<void> {
  if (!existsSync(workspacesDir)) return;
  const gone = new Set(pruned);
  const released: string[] = [];
  for (const name of await readdir(workspacesDir)) {
    if (gone.has(name)) released.push(name);
    if (!name.endsWith(KEPT_FOR)) continue;
    const keptFor = (await readFile(join(workspacesDir, name), "utf8")).split("\n");
    if (keptFor.some((id) => gone.has(id))) released.push(name.slice(0, -KEPT_FOR.length));
  }
  if (released.length === 0) return;

  const users = await workspaceUsers(database);
  for (const workspace of released) {
    const folder = join(workspacesDir, workspace);
    const remaining = users.get(workspace);
    if (remaining) await writeFile(folder + KEPT_FOR, remaining.join("\n"));
    else for (const path of [folder, folder + KEPT_FOR]) await rm(path, { recursive: true, force: true });
  }
}
