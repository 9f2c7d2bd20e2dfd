import { entryNamed } from "../catalog/listed.js";
import { mapLimited } from "../catalog/map-limited.js";
import type { CatalogEntry } from "../core/catalog.js";
import { SkillError } from "../core/errors.js";
import type { Environment } from "../engine/environment.js";
import { Stages } from "./router.js";
import { looseKey } from "./terms.js";
import { type Case, readTriggerCases } from "./trigger-cases.js";
import type { Embedder, SkillTriggers, TriggerOptions, TriggerReport } from "./types.js";

const LEAST_TRIGGER_RATE = 0.9;
const MOST_FALSE_TRIGGER_RATE = 0.1;
const CONCURRENT_MATCHES = 4;

type Outcome = Case & { got: string | null };

export async function evalTriggers(
  env: Environment,
  embedder: Embedder | undefined,
  options: TriggerOptions,
): Promise<TriggerReport> {
  const entries = await env.catalog.entries();
  const named = options.skills ?? (options.cases && Object.keys(options.cases));
  const subjects = named?.map((name) => entryNamed(entries, name)) ?? ownOrBundled(entries);
  const casesBySkill = subjects.map((entry) => readTriggerCases(entry, options.cases?.[entry.name]));
  const cases = casesBySkill.flat();

  // A request that is also an example would only test that the router can find itself.
  const tested = new Set(cases.map(({ input }) => looseKey(input)));
  const heldOut = entries
    .filter(({ manual }) => !manual)
    .map((entry) => ({ ...entry, examples: entry.examples.filter((example) => !tested.has(looseKey(example))) }));
  const stages = new Stages(env, heldOut, embedder);
  const matched = options.stage === "shortlist" ? undefined : await matchAll(stages, cases, options.stage === "model");
  const outcomes = matched ?? cases.map((each) => ({ ...each, got: stages.suggest(each.input)?.name ?? null }));

  const byOwner = new Map<string, Outcome[]>();
  for (const outcome of outcomes) {
    if (!byOwner.get(outcome.owner)?.push(outcome)) byOwner.set(outcome.owner, [outcome]);
  }
  const skills = [...byOwner].map(([name, own]) => rate(name, own));
  const untested = subjects.map(({ name }) => name).filter((name) => !byOwner.has(name));
  const passed = skills.length > 0 && skills.every((skill) => skill.passed) && !(named && untested.length > 0);
  return { stage: matched ? "model" : "shortlist", passed, skills, confusions: confusionsIn(outcomes), untested };
}

function ownOrBundled(entries: readonly CatalogEntry[]): readonly CatalogEntry[] {
  const own = entries.filter(({ bundled }) => !bundled);
  return own.length > 0 ? own : entries;
}

/** Gives undefined if there is no model to ask. Any other failure throws, since half a test says nothing. */
async function matchAll(stages: Stages, cases: Case[], required: boolean): Promise<Outcome[] | undefined> {
  let asked = false;
  try {
    const outcomes = await mapLimited(cases, CONCURRENT_MATCHES, async (each) => {
      const { route, failure } = await stages.both(each.input);
      if (failure) throw new SkillError(`model_${failure.code}`, `The trigger tests stopped. ${failure.message}`);
      asked ||= route.stage === "model";
      return { ...each, got: route.skill };
    });
    return asked ? outcomes : undefined;
  } catch (error) {
    if (!required && error instanceof SkillError && error.code === "model_no_credentials") return undefined;
    throw error;
  }
}

function rate(skill: string, outcomes: readonly Outcome[]): SkillTriggers {
  const positives = outcomes.filter(({ expected }) => expected === skill);
  const negatives = outcomes.filter(({ expected }) => expected !== skill);
  const share = (cases: Outcome[]): number | null =>
    cases.length === 0 ? null : cases.filter(({ got }) => got === skill).length / cases.length;
  const triggerRate = share(positives);
  const falseTriggerRate = share(negatives);
  return {
    skill,
    positives: positives.length,
    negatives: negatives.length,
    triggerRate,
    falseTriggerRate,
    // With no request that should trigger it, a router that never fires would pass.
    passed: (triggerRate ?? 0) >= LEAST_TRIGGER_RATE && (falseTriggerRate ?? 0) <= MOST_FALSE_TRIGGER_RATE,
    misses: outcomes
      .filter(({ expected, got }) => (expected === skill) !== (got === skill))
      .map(({ input, expected, got }) => ({ input, expected, got })),
  };
}

function confusionsIn(outcomes: readonly Outcome[]): TriggerReport["confusions"] {
  const pairs = new Map<string, TriggerReport["confusions"][number]>();
  for (const { expected, got } of outcomes) {
    if (expected === null || got === null || expected === got) continue;
    const key = `${expected} ${got}`;
    pairs.set(key, { expected, got, count: (pairs.get(key)?.count ?? 0) + 1 });
  }
  return [...pairs.values()].sort((a, b) => b.count - a.count);
}
