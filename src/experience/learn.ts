import { setImmediate as nextTurn } from "node:timers/promises";
import type { Environment } from "../engine/environment.js";
import { versionsWithRuns } from "../store/experience-figures.js";
import { type PastStep, pastSteps } from "../store/experience-history.js";
import { deleteLesson, listLessons } from "../store/experience-lessons.js";
import { adviceOn, type Observed } from "./advice.js";
import { questionOf } from "./fingerprint.js";
import { keepLesson } from "./lessons.js";
import type { Lesson, Scope } from "./types.js";

const RUNS_READ = 500;

/** Derives lessons from each skill's latest runs, and gives those that are new. */
export async function learnLessons(env: Environment, { skill: only, tenant }: Scope = {}): Promise<Lesson[]> {
  const learnt: Lesson[] = [];
  for (const skill of await skillsWithRuns(env, only)) {
    learnt.push(...(await learnSkill(env, skill, tenant)));
    // SQLite's reads never yield, and a worker has runs to drive meanwhile.
    await nextTurn();
  }
  return learnt;
}

export async function skillsWithRuns(env: Environment, only?: string): Promise<string[]> {
  return [...new Set((await versionsWithRuns(env.database, only)).map(({ skill }) => skill))];
}

async function learnSkill(env: Environment, skill: string, onlyTenant?: string): Promise<Lesson[]> {
  const groups = new Map<string, Observed[]>();
  const keyOf = (tenant?: string, step?: string): string => JSON.stringify([tenant, step]);
  for await (const past of pastSteps(env.database, { skill, tenant: onlyTenant }, RUNS_READ)) {
    const key = keyOf(past.tenant, past.name);
    const row = observe(skill, past);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }

  const before = await listLessons(env.database, { skill, tenant: onlyTenant });
  const current = new Map<string, Lesson>();
  for (const rows of groups.values()) {
    const { tenant, name: step } = rows[0] as Observed;
    for (const { topic, ...advice } of adviceOn(rows)) {
      const draft = { ...advice, skill, tenant, step, status: "active" as const, note: "Derived from recent runs." };
      const lesson = await keepLesson(env, draft, topic);
      if (lesson) current.set(lesson.id, lesson);
    }
  }
  // A model's lesson stays when its symptom goes, since the lesson may be why it went.
  for (const { id, audience, tenant, step } of before) {
    const outdated = audience === "maintainer" && groups.has(keyOf(tenant, step)) && !current.has(id);
    if (outdated) await deleteLesson(env.database, id);
  }
  return [...current.values()].filter(({ id }) => !before.some((known) => known.id === id));
}

function observe(skill: string, { detail, ...row }: PastStep): Observed {
  const { decision, agent, errors = [] } = detail;
  return {
    ...row,
    isAgent: agent !== undefined,
    errors: errors.map((error) => error.code),
    decision: decision && {
      question: questionOf({ ...decision, skill, step: row.name }),
      answer: decision.answer,
      schema: decision.schema,
      votes: decision.votes,
      fresh: decision.source === "model" || decision.source === "person",
    },
  };
}
