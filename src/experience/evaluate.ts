import { z } from "zod";
import { messageOf, SkillError } from "../core/errors.js";
import type { LoadedSkill } from "../core/load-skill.js";
import { parseOrThrow } from "../core/schema.js";
import type { Environment } from "../engine/environment.js";
import { requireSkill } from "../engine/start.js";
import { listCorrections } from "../store/experience-corrections.js";
import { type Agreement, addAgreement } from "../store/experience-figures.js";
import { findCases, type TestCase } from "./cases.js";
import { skillsWithRuns } from "./learn.js";
import { rebuildQuestion } from "./rebuild.js";
import { type Replay, replay } from "./replay.js";
import { ActiveLessons, mostRelevant } from "./select.js";
import type { DecisionPointEval, EvalOptions, ReplayedCase } from "./types.js";

const name = z.string().min(1).optional();
const optionsSchema = z
  .strictObject({
    ...{ skill: name, tenant: name, step: name, model: name, criteria: name, version: name },
    times: z.int().min(1).max(100).default(5),
    cases: z.int().min(1).max(1000).default(20),
    lessons: z.boolean().default(true),
  })
  .refine(({ criteria, skill, step }) => !criteria || (skill && step), "New criteria need a skill and a step")
  .refine(({ version, skill }) => !version || skill, "A version needs a skill");

type Settings = z.output<typeof optionsSchema>;

export async function evalDecisions(env: Environment, options: EvalOptions = {}): Promise<DecisionPointEval[]> {
  const settings = parseOrThrow(optionsSchema, options, "invalid_option", "Invalid options");
  const { tenant, step, version } = settings;
  const skills = settings.skill
    ? [settings.skill]
    : [...(await skillsWithRuns(env)), ...(await listCorrections(env.database, {})).map(({ skill }) => skill)];
  const results: DecisionPointEval[] = [];
  for (const skill of new Set(skills)) {
    if (version) await requireSkill(env.catalog, skill, version);
    const points = new Map<string, TestCase[]>();
    for (const found of await findCases(env, { skill, tenant, step }, settings.cases)) {
      const key = `${found.step} ${version ?? found.version}`;
      if (!points.get(key)?.push(found)) points.set(key, [found]);
    }
    for (const key of [...points.keys()].sort()) results.push(await evalPoint(env, points.get(key) ?? [], settings));
  }
  return results;
}

async function evalPoint(env: Environment, found: readonly TestCase[], settings: Settings): Promise<DecisionPointEval> {
  const { skill, step, version: recorded } = found[0] as TestCase;
  const version = settings.version ?? recorded;
  const loaded = await env.catalog.load(skill, version);
  const policy = await decisionPolicy(env, found[0] as TestCase, version, settings.model);
  const active = new ActiveLessons(env.database);

  const replays: Replay[] = [];
  const skipped: ReplayedCase[] = [];
  for (const each of found) {
    const run = await env.store.get(each.runId);
    const all = settings.lessons ? await active.all(skill, each.tenant) : [];
    const lessons = mostRelevant(all, [step], run?.input.read() ?? each.evidence).map(({ text }) => text);
    try {
      const rebuilt = settings.version === undefined ? {} : await rebuild(env, loaded as LoadedSkill, each);
      const criteria = settings.criteria && { criteria: env.secrets.hideInData(settings.criteria) };
      replays.push({ found: each, question: { ...policy, lessons, ...rebuilt, ...criteria } });
    } catch (error) {
      if (error instanceof SkillError && error.code.startsWith("store_")) throw error;
      const { runId, tenant, given, expected } = each;
      const errors = [env.secrets.hideInMessage(messageOf(error))];
      skipped.push({ runId, tenant, given, expected, answers: [], flips: false, changed: false, errors });
    }
  }
  const { cases, tokens } = await replay(env, replays, settings.times);

  // Only a replay of the step as it runs says something about its health.
  if (!settings.model && !settings.criteria && settings.lessons) {
    for (const tenant of new Set(cases.map((each) => each.tenant))) {
      const own = agreementOf(cases.filter((each) => each.tenant === tenant));
      await addAgreement(env.database, { skill, version, tenant }, env.clock.now().getTime(), own);
    }
  }
  const { samples, agreeing } = agreementOf(cases);
  const agreement = samples > 0 ? agreeing / samples : undefined;
  const accuracy = accuracyOf(cases, settings.times);
  return { skill, version, step, model: policy.model, agreement, accuracy, tokens, cases: [...cases, ...skipped] };
}

/** The step's model and temperature, as far as this process has its code. */
export async function decisionPolicy(
  env: Environment,
  { skill, step }: TestCase,
  version: string,
  model?: string,
): Promise<{ model: string; temperature?: number }> {
  const loaded = (await env.catalog.load(skill, version)) ?? (await env.catalog.load(skill));
  const options = loaded?.steps.find(({ name }) => name === step)?.policy.decision;
  return { model: env.model.nameFor("decision", model ?? options?.model), temperature: options?.temperature };
}

async function rebuild(env: Environment, skill: LoadedSkill, { runId, step }: TestCase): Promise<object> {
  const run = await env.store.get(runId);
  if (!run) throw new Error("Its run was pruned, so only the recorded question can be replayed.");
  const isDecision = skill.steps.some(({ name, policy }) => name === step && policy.decision);
  const question = isDecision && (await rebuildQuestion(env, skill, step, run));
  if (!question) throw new Error(`Version ${skill.version} doesn't put this case to the model at "${step}".`);
  return question;
}

function agreementOf(cases: readonly ReplayedCase[]): Agreement {
  const total = { samples: 0, agreeing: 0 };
  for (const { answers } of cases) {
    const samples = answers.reduce((sum, { count }) => sum + count, 0);
    if (samples < 2) continue;
    total.samples += samples;
    total.agreeing += answers[0]?.count ?? 0;
  }
  return total;
}

/** A sample that failed is not a right answer. */
export function accuracyOf(cases: readonly ReplayedCase[], times: number): number | undefined {
  const known = cases.flatMap(({ right }) => right ?? []);
  return known.length > 0 ? known.reduce((sum, right) => sum + right, 0) / (known.length * times) : undefined;
}
