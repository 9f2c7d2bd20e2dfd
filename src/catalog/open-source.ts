import { dirname, join } from "node:path";
import { z } from "zod";
import type { CatalogEntry } from "../core/catalog.js";
import type { Diagnostic } from "../core/diagnostic.js";
import { messageOf, SkillError } from "../core/errors.js";
import { type LoadedSkill, loadSkill } from "../core/load-skill.js";
import { parseOrThrow } from "../core/schema.js";
import type { SkillClass, SkillSource } from "../core/skill.js";
import { isInstructions } from "./folders.js";
import { importDefault } from "./import-code.js";
import { entryOf } from "./listed.js";

const IMPORT_SECONDS = 60;

const texts = z.array(z.string()).default([]);
const metadata = z.object({
  name: z.string().min(1),
  version: z.string().default("1"),
  description: z.string().min(1),
  category: z.string().optional(),
  triggers: texts,
  examples: texts,
  notFor: texts,
});

/** One version of a skill, read from its own file. */
export interface OpenedSource {
  entry: CatalogEntry;
  /** For a folder that `skillwright export` wrote: the class that it stands for. */
  exportOf?: string;
  warnings?: Diagnostic[];
  load(): Promise<LoadedSkill>;
}

/** Throws `invalid_skill`, with the file and the real cause, for a source that is broken. */
export async function openSource(base: string, source: string): Promise<OpenedSource> {
  const file = join(base, source);
  try {
    if (isInstructions(source)) return (await import("./open-instructions.js")).openInstructions(dirname(file));
    return openClass(await withinLimit(importDefault(file, base)), dirname(file));
  } catch (cause) {
    throw new SkillError("invalid_skill", `${source} cannot be loaded: ${messageOf(cause)}`, { cause });
  }
}

function openClass(exported: unknown, dir: string): OpenedSource {
  if (!exported) throw new Error("The skill's class must be the default export.");
  let skill: LoadedSkill;
  try {
    skill = loadSkill(exported as SkillSource);
  } catch (error) {
    const draft = typeof exported === "function" ? new (exported as SkillClass)() : (exported as SkillSource);
    if (("procedure" in draft && draft.procedure?.length > 0) || !("description" in draft)) throw error;
    const entry = { ...metadataOf(draft), kind: "draft" as const, dependencies: [], dir };
    const problem = `${entry.name} has only its metadata so far. Give it an \`input\` and a \`procedure\`.`;
    return { entry, load: () => Promise.reject(new SkillError("invalid_skill", problem)) };
  }
  return { entry: { ...entryOf(skill), ...metadataOf(skill.definition), dir }, load: async () => skill };
}

function metadataOf(definition: unknown): Omit<CatalogEntry, "kind" | "dependencies"> {
  return parseOrThrow(metadata, definition, "invalid_skill", "Its metadata is invalid");
}

/** A file that awaits for ever at its top level must not hold up the other skills. */
function withinLimit<T>(importing: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const tooSlow = (): void => reject(new Error(`Importing it took over ${IMPORT_SECONDS} s.`));
    const timer = setTimeout(tooSlow, IMPORT_SECONDS * 1000);
    importing.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
