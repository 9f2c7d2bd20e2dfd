import type { Catalog, CatalogEntry } from "../core/catalog.js";
import { listChoices, SkillError } from "../core/errors.js";
import { type LoadedSkill, loadSkill } from "../core/load-skill.js";
import type { SkillSource } from "../core/skill.js";

export const byVersion = (a: string, b: string): number => (a === b ? 0 : a.localeCompare(b, "en", { numeric: true }));

export function entryOf({ name, version, definition, needs, children }: LoadedSkill): CatalogEntry {
  const { description, category, triggers = [], examples = [], notFor = [] } = definition;
  const dependencies = [...needs, ...children.map((child) => loadSkill(child).name)];
  return { name, kind: "class", version, description, category, triggers, examples, notFor, dependencies };
}

/** The classes in a skill's `dependencies`, and those in theirs. */
export function descendantsOf(skill: LoadedSkill): LoadedSkill[] {
  const found = new Set(skill.children.map(loadSkill));
  for (const { children } of found) for (const child of children) found.add(loadSkill(child));
  return [...found];
}

export function entryNamed(entries: readonly CatalogEntry[], name: string): CatalogEntry {
  const entry = entries.find((each) => each.name === name);
  if (entry) return entry;
  const names = entries.map((each) => each.name);
  throw new SkillError("unknown_skill", `There is no skill named "${name}". Skills: ${listChoices(names)}.`);
}

/** A catalog of the given skills and the classes that they depend on. It reads no file. */
export function listedCatalog(sources: readonly SkillSource[]): Catalog {
  const byName = new Map<string, LoadedSkill[]>();
  const add = (source: SkillSource): void => {
    const skill = loadSkill(source);
    const versions = byName.get(skill.name) ?? [];
    if (versions.includes(skill)) return;
    if (versions.some(({ version }) => version === skill.version)) {
      throw new SkillError(
        "duplicate_skill",
        `Two skills are named ${skill.name} with version ${skill.version}. Change one.`,
      );
    }
    byName.set(
      skill.name,
      [...versions, skill].sort((a, b) => byVersion(a.version, b.version)),
    );
    skill.children.forEach(add);
  };
  sources.forEach(add);
  const entries = [...byName.values()].flatMap((versions) => versions.slice(-1).map(entryOf));

  return {
    versions: async (name) => byName.get(name)?.map((skill) => skill.version) ?? [],
    load: async (name, version) =>
      byName.get(name)?.findLast((skill) => version === undefined || skill.version === version),
    entries: async (profile) => (profile === undefined ? entries : noProfile(profile)),
    profile: async (name) => noProfile(name),
    problems: async () => [],
  };
}

function noProfile(name: string): never {
  throw new SkillError("unknown_profile", `There is no profile "${name}": this runtime reads no index/policy.yaml.`);
}
