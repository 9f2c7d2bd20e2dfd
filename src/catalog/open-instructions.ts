import { type AgentSkill, readSkillFolder } from "../agent-skills/read.js";
import type { CatalogEntry } from "../core/catalog.js";
import { loadSkill } from "../core/load-skill.js";
import type { OpenedSource } from "./open-source.js";

export function openInstructions(dir: string): OpenedSource {
  const { skill, diagnostics } = readSkillFolder(dir);
  if (!skill) throw new Error(diagnostics.at(-1)?.message);
  const entry: CatalogEntry = {
    name: runnable(skill.name),
    kind: "instructions",
    version: listed(skill, "version")[0] ?? "1",
    description: skill.description,
    category: listed(skill, "category")[0],
    triggers: listed(skill, "triggers").flatMap((line) => line.split(/\s*[,，、]\s*/)),
    examples: listed(skill, "examples"),
    notFor: listed(skill, "not-for"),
    dependencies: [],
    manual: skill.manual || undefined,
    dir,
  };
  return {
    entry,
    exportOf: skill.metadata["skillwright-skill"],
    warnings: diagnostics,
    load: async () => loadSkill((await import("../agents/instruction-skill.js")).instructionSkill(entry)),
  };
}

/** "PDF Tools" is run as PDF-Tools. */
function runnable(name: string): string {
  const words = name.normalize().match(/[\p{L}\p{N}_][\p{L}\p{N}_.-]*/gu) ?? ["skill"];
  return [...words.join("-")].slice(0, 128).join("");
}

/** The format keeps its extensions under `metadata`, one item a line. Many authors put them at the top, as lists. */
function listed({ metadata, extra }: AgentSkill, key: string): string[] {
  const written = metadata[key] ?? extra[key];
  let items: unknown = written;
  try {
    if (typeof written === "string" && written.startsWith("[")) items = JSON.parse(written);
  } catch {
    // It is text that happens to start with a bracket.
  }
  return [items].flat().flatMap((item) => (typeof item === "string" ? item.split(/\s*\n\s*/).filter(Boolean) : []));
}
