import type { Address } from "./address.js";
import { Connections } from "./connections.js";
import { loadPeer } from "./errors.js";

/** Whether the store's schema holds anything yet. Unlike opening the store, this creates nothing. */
export async function hasTables(address: Address): Promise<boolean> {
  const connections = new Connections((await loadPeer(import("pg"))).default, address, 1);
  const { results, error } = await connections.send([["SELECT 1 FROM pg_tables WHERE schemaname = ?", address.schema]]);
  await connections.close();
  if (error) throw error;
  return Boolean(results[0]?.rows.length);
}
