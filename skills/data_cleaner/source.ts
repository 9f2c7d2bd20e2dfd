import { isAscii } from "node:buffer";
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { SkillError, type StepContext } from "skillwright";
import { openTable, type TableStream } from "skillwright/connectors";
import type { Profile } from "./profile.js";
import type { Input } from "./schemas.js";

export interface Source {
  path: string;
  open(): Promise<TableStream>;
}

export function locate({
  input,
  resolvePath,
  signal,
}: Pick<StepContext, "resolvePath" | "signal"> & { input: Input }): Source {
  const path = resolvePath(input.source);
  const { encoding, separator, sheet } = input.format;
  return { path, open: () => openTable(path, { encoding, separator, sheet, signal }) };
}

export async function fingerprint({ path }: Source): Promise<{ digest: string; ascii: boolean }> {
  const hash = createHash("sha256");
  let ascii = true;
  for await (const chunk of createReadStream(path)) {
    hash.update(chunk);
    ascii &&= isAscii(chunk);
  }
  return { digest: hash.digest("hex"), ascii };
}

/** The file is read again after the profile, perhaps days later, and rows are known by position. */
export async function requireUnchanged(source: Source, profile: Profile): Promise<void> {
  if ((await fingerprint(source)).digest === profile.digest) return;
  throw new SkillError("source_changed", `${profile.name} has changed since it was profiled. Start a new run.`);
}

/** The cells of the rows that are not duplicates, a batch at a time. */
export async function* keptRows(source: Source, { duplicateBits }: Profile): AsyncGenerator<string[][]> {
  let position = 0;
  const isKept = (): boolean => ((duplicateBits[position >> 3] ?? 0) & (1 << (position++ & 7))) === 0;
  for await (const batch of (await source.open()).batches) yield batch.filter(isKept).map(({ cells }) => cells);
}
