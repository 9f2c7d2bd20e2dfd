import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { listSkillFiles, readSkillFile } from "../agent-skills/files.js";
import { readSkillBody } from "../agent-skills/read.js";
import { type SkillFolderRef, type Tool, tool } from "../core/agent.js";
import { listChoices, SkillError } from "../core/errors.js";
import { createShortlister, type Shortlister } from "../routing/shortlister.js";
import { joined } from "./prompt.js";
import { scriptTool } from "./skill-scripts.js";

const MOST_LISTED_IN_FULL = 30;
const SHORTLIST = 15;
const LONGEST_DESCRIPTION = 1024;
const LONGEST_BODY = 200_000;
const MOST_FILES_NAMED = 60;

export interface SkillSetOptions {
  /** Those that the model may load. Catalog entries that are not instruction skills, and manual ones, are left out. */
  skills?: readonly (Omit<SkillFolderRef, "dir"> & { dir?: string; kind?: string; manual?: boolean })[];
  /** Those whose instructions are in the prompt from the start. */
  required?: readonly SkillFolderRef[];
  /** Picks the skills to list, when there are too many to list all. */
  task?: string;
  /** Gives the folder that skills' scripts work in. Without it, no script can be run. */
  workspace?: () => string;
}

/** The instruction skills of one conversation. */
export interface SkillSet {
  /** The listing, and the required skills' instructions. It belongs early in the system prompt. */
  prompt: string;
  tools: Tool[];
  /** The names of the skills in the context, required ones included. */
  loaded(): string[];
  /** For a conversation that is resumed with these skills already in it. */
  markLoaded(names: readonly string[]): void;
  /** The instructions that the model has loaded, for a fresh context after a compaction. */
  restate(): string;
}

export function skillSet({ skills = [], required = [], task = "", workspace }: SkillSetOptions): SkillSet {
  const always = new Map(required.map((skill) => [skill.name, skill]));
  const offered = new Map<string, SkillFolderRef>();
  for (const { kind = "instructions", manual, dir, ...skill } of skills) {
    const usable = kind === "instructions" && !manual && dir !== undefined && !always.has(skill.name);
    if (usable) offered.set(skill.name, { ...skill, dir });
  }
  const many = offered.size > MOST_LISTED_IN_FULL;
  const loaded = new Set(always.keys());
  let shortlister: Shortlister | undefined;

  const search = (query: string): SkillFolderRef[] => {
    shortlister ??= createShortlister([...offered.values()]);
    const names = new Set([query.trim(), ...shortlister.shortlist(query, SHORTLIST).map(({ name }) => name)]);
    return [...names].flatMap((name) => offered.get(name) ?? []);
  };
  const find = (name: string): SkillFolderRef => {
    const skill = always.get(name) ?? offered.get(name);
    if (skill) return skill;
    const advice = many ? "Use search_skills." : `The skills are: ${listChoices([...loaded, ...offered.keys()], 40)}.`;
    throw new SkillError("unknown_skill", `There is no skill "${name}". ${advice}`);
  };
  const findLoaded = (name: string): SkillFolderRef => {
    const skill = find(name);
    if (loaded.has(name)) return skill;
    throw new SkillError("unknown_skill", `Load "${name}" with load_skills first.`);
  };

  const loadSkills = tool({
    name: "load_skills",
    description: "Gives the instructions of skills, by name.",
    input: z.object({ names: z.array(z.string()).min(1).max(10) }),
    run({ names }) {
      const texts = [...new Set(names)].map((name) =>
        loaded.has(name) ? `"${name}" is loaded already.` : instructionsOf(find(name)),
      );
      for (const name of names) loaded.add(name);
      return joined(...texts);
    },
  });
  const loadSubskill = tool({
    name: "load_subskill",
    description: "Gives one file of a loaded skill, such as a reference or a template.",
    input: z.object({ skill: z.string(), path: z.string().describe("Relative to the skill's folder") }),
    run({ skill, path }) {
      const bytes = readSkillFile(findLoaded(skill).dir, path);
      if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
      return `"${path}" is not UTF-8 text (${bytes.length} bytes). Only a script can use it.`;
    },
  });
  const searchSkills = tool({
    name: "search_skills",
    description: "Finds skills by what they are for, or by name.",
    input: z.object({ query: z.string().max(2000) }),
    run: ({ query }) => lines(search(query)) || "No skill matches. Try other words.",
  });

  const listing = joined(
    "Skills are instructions for particular kinds of work. If one fits the task, load it with load_skills before you start.",
    many && `There are ${offered.size}. These match the task best; search_skills finds the others.`,
    `<skills>\n${lines(many ? search(task) : [...offered.values()])}\n</skills>`,
  );
  const hasFiles = offered.size + always.size > 0;
  return {
    prompt: joined(
      offered.size > 0 && listing,
      always.size > 0 && "These skills are loaded already. Follow them.",
      ...[...always.values()].map(instructionsOf),
    ),
    tools: [
      offered.size > 0 && loadSkills,
      many && searchSkills,
      hasFiles && loadSubskill,
      hasFiles && workspace && scriptTool((name) => findLoaded(name).dir, workspace),
    ].filter((each) => !!each),
    loaded: () => [...loaded],
    markLoaded(names) {
      for (const name of names) loaded.add(name);
    },
    restate() {
      const texts = [...loaded].flatMap((name) => offered.get(name) ?? []).map(instructionsOf);
      return joined(texts.length > 0 && "You have loaded these skills.", ...texts);
    },
  };
}

// One line each, with no tags, so that a description can't pass for another entry or end the list.
function lines(skills: readonly SkillFolderRef[]): string {
  return skills
    .map(({ name, description }) => `- ${name}: ${description.slice(0, LONGEST_DESCRIPTION)}`)
    .map((line) => line.replace(/\s+/g, " ").replaceAll("<", "&lt;"))
    .join("\n");
}

function instructionsOf({ name, dir }: SkillFolderRef): string {
  const body = readSkillBody(dir).trim();
  if (body.length > LONGEST_BODY) {
    const advice = "Move parts of it into files that it refers to.";
    throw new SkillError("invalid_skill", `The SKILL.md of ${name} is over ${LONGEST_BODY} characters. ${advice}`);
  }
  const files = listSkillFiles(dir).filter((file) => !/^(skill\.md|triggers\.json)$/i.test(file));
  const others = files.length > 0 && `The skill's files: ${listChoices(files, MOST_FILES_NAMED)}.`;
  return `<skill name=${JSON.stringify(name)}>\n${joined(body, others)}\n</skill>`;
}
