import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { messageOf, SkillError } from "../../core/errors.js";

export interface StoreState {
  label: string;
  /** Opening a store that isn't there would create it. */
  exists: boolean;
}

/** Throws if the store can't be reached, or couldn't be written. It writes nothing itself. */
export async function findStore(location: string): Promise<StoreState> {
  if (location.includes("://")) return findSchema(location);
  if (location === ":memory:") return { label: "A store in memory", exists: true };
  const path = resolve(location);
  const exists = existsSync(path) && statSync(path).size > 0;
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    if (!statSync(folder).isDirectory()) throw new Error(`${folder} is not a folder`);
    for (const each of exists ? [folder, path] : [folder]) accessSync(each, constants.W_OK);
  } catch (error) {
    throw new SkillError("store_read_only", `The store ${path} cannot be written: ${messageOf(error)}.`);
  }
  return { label: path, exists };
}

async function findSchema(url: string): Promise<StoreState> {
  const [{ parseAddress }, { hasTables }] = await Promise.all([
    import("../../store/postgres/address.js"),
    import("../../store/postgres/probe.js"),
  ]);
  const address = parseAddress(url);
  return { label: address.label, exists: await hasTables(address) };
}
