import type { AgentTask, SkillFolderRef } from "../core/agent.js";
import type { Catalog, CatalogEntry } from "../core/catalog.js";
import { listChoices, SkillError } from "../core/errors.js";
import { type SkillSet, skillSet } from "./skill-set.js";

const isFolder = (entry: CatalogEntry): entry is CatalogEntry & SkillFolderRef =>
  entry.kind === "instructions" && entry.dir !== undefined;

/** The instruction skills of a task: those of its profile, and those that it names. */
export async function skillsOfTask(catalog: Catalog, task: AgentTask, workspace: () => string): Promise<SkillSet> {
  const profile = task.profile === undefined ? undefined : await catalog.profile(task.profile);
  const named = [...(task.skills ?? []), ...(task.requiredSkills ?? [])];
  const usesCatalog = profile || named.some((skill) => typeof skill === "string");
  const known = usesCatalog ? (await catalog.entries()).filter(isFolder) : [];
  const among = (names: readonly string[] = []): SkillFolderRef[] => {
    const wanted = new Set(names);
    return known.filter(({ name }) => wanted.has(name));
  };

  const resolve = (skill: string | SkillFolderRef): SkillFolderRef => {
    const name = typeof skill === "string" ? skill : skill.name;
    if (profile?.prohibited.includes(name)) {
      throw new SkillError("invalid_agent", `The profile "${task.profile}" prohibits the skill "${name}".`);
    }
    const found = typeof skill === "string" ? among([name])[0] : skill;
    if (found) return found;
    const choices = listChoices(known.map((entry) => entry.name));
    throw new SkillError("unknown_skill", `There is no instruction skill "${name}". There are: ${choices}.`);
  };

  return skillSet({
    skills: [...among(profile?.allowed), ...(task.skills ?? []).map(resolve)],
    required: [...among(profile?.required), ...(task.requiredSkills ?? []).map(resolve)],
    task: task.task,
    workspace,
  });
}
