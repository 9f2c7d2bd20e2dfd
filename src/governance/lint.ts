import { entryNamed } from "../catalog/listed.js";
import { isThePackage } from "../catalog/project.js";
import type { CatalogEntry } from "../core/catalog.js";
import { listChoices, messageOf } from "../core/errors.js";
import type { LoadedSkill } from "../core/load-skill.js";
import type { Environment } from "../engine/environment.js";
import { requireSkill } from "../engine/start.js";
import { termsOf } from "../routing/terms.js";
import { readTriggerCases } from "../routing/trigger-cases.js";
import { OutputRecord } from "./output-record.js";
import { optionsOf, passedFields } from "./thickness.js";
import type { LintFinding, LintOptions } from "./types.js";

const MOST_OPTIONS = 5;
const MOST_FIELDS = 8;
const FEWEST_SPECIFIC_WORDS = 3;
const WAIVABLE = ["too_many_options", "too_many_fields"];
// Words that could describe any skill.
const GENERAL = new Set(
  termsOf(`a an the this that it its is are be to of for and or in on with from by as any all some when whenever if you
    use used user users ask asks want wants need needs needed skill tool help helps helper helpful handle handles do does
    process processes manage manages work works thing things stuff task tasks data various general purpose different many
    misc miscellaneous utility utilities etc other related something anything everything useful can should request`),
);
const GENERAL_CHINESE = /处理|各种|相关|任务|工具|技能|帮助|用户|使用|数据|通用|需要/g;

type Finding = Omit<LintFinding, "skill">;

export async function lint(env: Environment, { skills, acceptOutputs }: LintOptions = {}): Promise<LintFinding[]> {
  const entries = await env.catalog.entries();
  const inThePackage = env.projectDir !== undefined && isThePackage(env.projectDir);
  const isOwn = ({ bundled }: CatalogEntry): boolean => !bundled || inThePackage;
  const outputs = env.projectDir === undefined ? undefined : new OutputRecord(env.projectDir);
  const findings: LintFinding[] = [];
  for (const entry of skills?.map((name) => entryNamed(entries, name)) ?? entries.filter(isOwn)) {
    const found = lintEntry(entry);
    const versions = entry.kind === "class" ? await env.catalog.versions(entry.name) : [];
    for (const version of versions) {
      try {
        const skill = await requireSkill(env.catalog, entry.name, version);
        if (version === versions.at(-1)) found.push(...lintThickness(skill));
        if (isOwn(entry) && outputs?.differs(skill, acceptOutputs)) found.push(outputChanged(version));
      } catch (error) {
        found.push({ rule: "unloadable", level: "error", version, message: messageOf(error) });
      }
    }
    findings.push(...found.map((finding) => ({ skill: entry.name, ...finding })));
  }
  outputs?.save();
  return findings;
}

const outputChanged = (version: string): Finding => ({
  rule: "output_changed",
  level: "error",
  version,
  message: `The output schema of version ${version} has changed, and callers rely on it. Give the skill a new version or, if nobody uses this one yet, run \`skillwright lint --accept-outputs\`.`,
});

/** Two characters of a script without spaces count as one word. */
function specificWordsIn(description: string): number {
  const terms = [...new Set(termsOf(description.replace(GENERAL_CHINESE, " ")))].filter((term) => !GENERAL.has(term));
  const unspaced = terms.filter((term) => /[\p{sc=Han}\u3040-\u30ff]/u.test(term));
  return terms.length - unspaced.length + unspaced.filter((term) => [...term].length === 1).length / 2;
}

function lintEntry(entry: CatalogEntry): Finding[] {
  const findings: Finding[] = [];
  const error = (rule: Finding["rule"], message: string): void => void findings.push({ rule, level: "error", message });
  if (specificWordsIn(entry.description) < FEWEST_SPECIFIC_WORDS)
    error(
      "vague_description",
      "Its description could fit many skills. Say when to use it, on what, and what comes out.",
    );
  // The router never picks a manual skill, so it has no boundary to keep.
  if (entry.manual) return findings;
  if (entry.notFor.length === 0) {
    const message = "It has no `notFor`. List the requests that are close to its job but not for it.";
    // The Agent Skills format has no such field, so others' folders can't be expected to have it.
    findings.push({ rule: "missing_not_for", level: entry.kind === "instructions" ? "advice" : "error", message });
  }
  // A skill that was passed as a class has no folder in which to keep tests.
  if (!entry.dir) return findings;
  try {
    const cases = readTriggerCases(entry);
    const positives = cases.filter(({ expected }) => expected === entry.name).length;
    const lacking = [positives === 0 && "should", positives === cases.length && "should not"].filter(Boolean);
    if (lacking.length > 0)
      error(
        "missing_trigger_tests",
        `Add requests that ${lacking.join(" and that ")} trigger it to its triggers.json.`,
      );
  } catch (problem) {
    error("missing_trigger_tests", messageOf(problem));
  }
  return findings;
}

function lintThickness(skill: LoadedSkill): Finding[] {
  const waivers = new Map(Object.entries(skill.definition.waivers ?? {}));
  const findings: Finding[] = [];
  for (const [rule, reason] of waivers) {
    if (WAIVABLE.includes(rule) && typeof reason === "string" && reason.trim() !== "") continue;
    waivers.delete(rule);
    const message = `The waiver "${rule}" must be one of ${listChoices(WAIVABLE)}, with a reason as its value.`;
    findings.push({ rule: "invalid_waiver", level: "error", message });
  }
  const limit = (rule: Finding["rule"], found: string[], most: number, what: string): void => {
    if (found.length <= most) return;
    const reason = waivers.get(rule);
    const remedy = reason ? `Waived: ${reason}` : `Split the skill, or give a reason in \`waivers.${rule}\`.`;
    const message = `It has ${found.length} ${what}, more than ${most}: ${listChoices(found)}. ${remedy}`;
    findings.push({ rule, level: reason ? "waived" : "advice", message });
  };
  limit("too_many_options", optionsOf(skill), MOST_OPTIONS, "optional input fields");
  limit("too_many_fields", passedFields(skill), MOST_FIELDS, "fields passed between its steps");
  return findings;
}
