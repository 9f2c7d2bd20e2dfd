import type { Database } from "./database.js";

/** The top-level runs that picked up another's workspace, oldest first, by that workspace. */
export async function workspaceUsers(database: Database, afterId = ""): Promise<Map<string, string[]>> {
  const rows = await database.read<{ id: string; setting: string }>(
    `SELECT id, setting FROM runs WHERE id > ? AND parent_id IS NULL AND setting LIKE '%"workspace":%' ORDER BY id`,
    afterId,
  );
  const users = new Map<string, string[]>();
  for (const { id, setting } of rows) {
    const { workspace } = JSON.parse(setting);
    if (workspace) users.set(workspace, [...(users.get(workspace) ?? []), id]);
  }
  return users;
}
