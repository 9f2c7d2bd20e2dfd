import { dirname, resolve } from "node:path";
import { SkillError } from "../core/errors.js";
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

/** `location` is a file path, ":memory:" or a postgres:// URL. */
export async function openStore(location: string, leaseMs: number): Promise<OpenStore> {
  const scheme = /([a-z][\w+]+):\/\//i.exec(location)?.[1];
  if (/^postgres(ql)?:\/\//.test(location)) {
    return (await import("./postgres/open.js")).openPostgresStore(location, leaseMs);
  }
  // Taken for a path, a URL would put its password in the name of a folder.
  if (scheme) {
    const message = `A store is a file path, ":memory:" or a URL that starts with postgres://. This one has ${scheme}:// in it.`;
    throw new SkillError("invalid_store", message);
  }
  const path = location === ":memory:" ? undefined : resolve(location);
  const database = await openSqlite(path ?? location);
  return { database, store: new RunStore(database, leaseMs), folder: path && dirname(path) };
}
