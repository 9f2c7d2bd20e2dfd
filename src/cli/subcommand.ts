import type { Command } from "commander";
import { percent as inPercent } from "../experience/percent.js";
import type { Runtime } from "../runtime.js";
import { print, printJson } from "./output.js";
import { currentUser, withRuntime } from "./runtime.js";

export interface Flags {
  json?: boolean;
  by?: string;
  tenant?: string;
}

export const subcommand = (parent: Command, usage: string, description: string, isDefault = false): Command =>
  parent.command(usage, { isDefault }).description(description).option("--json", "print the result as JSON");

/** A command whose change is recorded under a name. */
export const signed = (command: Command): Command => command.option("--by <name>", "who does it", currentUser());

/** Prints what `work` gives, as JSON or in words. */
export async function show<T>(
  { json }: Flags,
  work: (runtime: Runtime) => Promise<T>,
  inWords: (result: T) => string,
): Promise<T> {
  const result = await withRuntime(work);
  if (json) printJson(result);
  else print(inWords(result));
  return result;
}

export const percent = (share: number | undefined): string => (share === undefined ? "-" : inPercent(share));
