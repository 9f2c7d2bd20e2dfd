import type { OpenStore } from "../open.js";
import { RunStore } from "../runs.js";
import { parseAddress } from "./address.js";
import { openPostgres } from "./database.js";
import { openJobs } from "./jobs.js";

export async function openPostgresStore(url: string, leaseMs: number): Promise<OpenStore> {
  const address = parseAddress(url);
  const database = await openPostgres(address);
  return { database, store: new RunStore(database, leaseMs, (listener) => openJobs(address, database, listener)) };
}
