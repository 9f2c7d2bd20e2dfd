import { dirname, join, resolve } from "node:path";
import type { Store } from "../core/store.js";
import type { Database } from "./database.js";
import { RunStore } from "./runs.js";
import { openSqlite } from "./sqlite.js";

export interface OpenStore {
  database: Database;
  store: Store;
  /** Where this machine keeps workspaces. A store in memory has no such place. */
  folder?: string;
}

export const projectStore = (projectDir: string): string => join(projectDir, ".skillwright", "runs.db");

export const defaultStore = (projectDir: string): string => process.env.SKILLWRIGHT_STORE || projectStore(projectDir);

/** `location` is a file path, ":memory:" or a postgres:// URL. */
export async function openStore(location: string, leaseMs: number): Promise<OpenStore> {
  // Any URL goes this way, to be refused if need be. Taken for a path, it would put its password in a folder's name.
  if (location.includes("://")) return (await import("./postgres/open.js")).openPostgresStore(location, leaseMs);
  const path = location === ":memory:" ? undefined : resolve(location);
  const database = await openSqlite(path ?? location);
  return { database, store: new RunStore(database, leaseMs), folder: path && dirname(path) };
}
