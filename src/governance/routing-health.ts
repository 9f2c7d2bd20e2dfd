import type { CatalogEntry } from "../core/catalog.js";
import type { Environment } from "../engine/environment.js";
import { termsOf } from "../routing/terms.js";
import { readTriggerCases } from "../routing/trigger-cases.js";
import { evalTriggers } from "../routing/triggers.js";
import type { HealthReport, SkillHealth } from "./types.js";

const OVERLAP_FROM = 0.6;
const CONFUSED_FROM = 0.2;
const MOST_OVERLAPS = 200;

type Overlap = HealthReport["overlaps"][number];
type Rates = Pick<SkillHealth, "triggerRate" | "falseTriggerRate">;

/** How well requests find the skills, by the shortlist alone, so that no model is called. */
export async function routingHealth(
  env: Environment,
  entries: readonly CatalogEntry[],
  only?: string,
): Promise<{ rates: Map<string, Rates>; overlaps: Overlap[] }> {
  const tested = entries
    .filter((entry) => entry.name === (only ?? entry.name) && hasCases(entry))
    .map(({ name }) => name);
  const { skills = [], confusions = [] } =
    tested.length > 0 ? await evalTriggers(env, undefined, { stage: "shortlist", skills: tested }) : {};
  const rates = new Map<string, Rates>();
  for (const { skill, triggerRate, falseTriggerRate } of skills)
    rates.set(skill, { triggerRate: triggerRate ?? undefined, falseTriggerRate: falseTriggerRate ?? undefined });

  const confused = confusions.flatMap(({ expected, got, count }): Overlap[] => {
    const positives = skills.find(({ skill }) => skill === expected)?.positives;
    const score = positives ? Math.min(count / positives, 1) : 0;
    return count > 1 && score >= CONFUSED_FROM
      ? [{ skills: expected < got ? [expected, got] : [got, expected], score }]
      : [];
  });
  const own = new Set(entries.filter(({ name, bundled }) => (only ? name === only : !bundled)).map(({ name }) => name));
  const pairs = new Map<string, Overlap>();
  for (const overlap of [...confused, ...alikeInWords(entries.filter(({ manual }) => !manual))].sort(
    (a, b) => b.score - a.score,
  )) {
    const key = overlap.skills.join(" ");
    if (!pairs.has(key) && overlap.skills.some((name) => own.has(name))) pairs.set(key, overlap);
  }
  return { rates, overlaps: [...pairs.values()].slice(0, MOST_OVERLAPS) };
}

/** One skill's broken file must not hide the others' figures. `lint` says what is wrong with it. */
function hasCases(entry: CatalogEntry): boolean {
  try {
    return readTriggerCases(entry).length > 0;
  } catch {
    return false;
  }
}

/** Pairs whose descriptions and triggers share most of their words, with rarer words counting for more. */
function alikeInWords(entries: readonly CatalogEntry[]): Overlap[] {
  const sorted = [...entries].sort((a, b) => (a.name < b.name ? -1 : 1));
  const termSets = sorted.map(({ description, triggers }) => [
    ...new Set(termsOf([description, ...triggers].join(" "))),
  ]);
  const holders = new Map<string, number[]>();
  for (const [index, terms] of termSets.entries()) {
    for (const term of terms) if (!holders.get(term)?.push(index)) holders.set(term, [index]);
  }
  // A word that two skills share weighs as much as one that only one has, or a small library could never overlap.
  const weightOf = (term: string): number => 1 / Math.log2(Math.max(holders.get(term)?.length ?? 2, 2)) ** 2;
  const sizes = termSets.map((terms) => terms.reduce((sum, term) => sum + weightOf(term), 0));

  return termSets.flatMap((terms, one) => {
    const shared = new Float64Array(one);
    for (const term of terms) {
      const weight = weightOf(term);
      for (const other of holders.get(term) ?? []) if (other < one) shared[other] = (shared[other] ?? 0) + weight;
    }
    const found: Overlap[] = [];
    for (let other = 0; other < one; other++) {
      const score = (2 * (shared[other] ?? 0)) / ((sizes[one] ?? 0) + (sizes[other] ?? 0));
      if (score >= OVERLAP_FROM) found.push({ skills: [sorted[other]?.name ?? "", sorted[one]?.name ?? ""], score });
    }
    return found;
  });
}
