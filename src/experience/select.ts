import { toJson } from "../core/json.js";
import type { LoadedSkill } from "../core/load-skill.js";
import type { AppliedLesson } from "../core/records.js";
import { termsOf } from "../routing/terms.js";
import type { Database } from "../store/database.js";
import { ownLessons, sharedLessons, tenantsWithLessons } from "../store/experience-lessons.js";
import { cached } from "./cached.js";
import type { Lesson } from "./types.js";

/** A step gets at most this many of its own, and as many that are for every step. */
const MOST_PER_STEP = 3;
const INPUT_READ = 4000;
const WEIGHT: Record<Lesson["origin"], number> = { person: 3, draft: 2, correction: 1, error: 0, slow: 0, flip: 0 };

/** The active lessons as of one revision, each read once. */
export class ActiveLessons {
  readonly #ofSkill: (skill: string) => Promise<[shared: Lesson[], tenants: Set<string>]>;
  readonly #ofTenant: (skill: string, tenant: string) => Promise<Lesson[]>;

  constructor(database: Database) {
    this.#ofSkill = cached((skill) =>
      Promise.all([sharedLessons(database, skill), tenantsWithLessons(database, skill)]),
    );
    this.#ofTenant = cached((skill, tenant) => ownLessons(database, skill, tenant));
  }

  async all(skill: string, tenant = ""): Promise<Lesson[]> {
    const [shared, tenants] = await this.#ofSkill(skill);
    return tenants.has(tenant) ? [...shared, ...(await this.#ofTenant(skill, tenant))] : shared;
  }

  async lessonsFor(skill: LoadedSkill, tenant: string | undefined, input: unknown): Promise<AppliedLesson[]> {
    const lessons = await this.all(skill.name, tenant);
    return lessons.length === 0 ? [] : mostRelevant(lessons, skill.procedure, input);
  }
}

/** The same lessons and input always give the same list, since it is part of a decision's fingerprint. */
export function mostRelevant(lessons: readonly Lesson[], steps: readonly string[], input: unknown): AppliedLesson[] {
  const chosen: Lesson[] = [];
  for (const step of new Set(lessons.map((lesson) => lesson.step))) {
    if (step !== undefined && !steps.includes(step)) continue;
    // Two tenants can have derived the same sentence, and one of them promoted it.
    const byText = new Map(lessons.filter((lesson) => lesson.step === step).map((lesson) => [lesson.text, lesson]));
    const own = [...byText.values()];
    chosen.push(...(own.length > MOST_PER_STEP ? ranked(own, input).slice(0, MOST_PER_STEP) : own));
  }
  return chosen
    .sort((a, b) => (a.id < b.id ? -1 : 1))
    .map(({ id, text, step }) => ({ id, text, ...(step && { step }) }));
}

const termsByLesson = new WeakMap<Lesson, string[]>();

/** By the words shared with the input, then by who worded it, then the newest. */
function ranked(lessons: readonly Lesson[], input: unknown): Lesson[] {
  const inInput = new Set(termsOf(toJson(input).slice(0, INPUT_READ)));
  const scored = lessons.map((lesson) => {
    const terms = termsByLesson.get(lesson) ?? [...new Set(termsOf(lesson.text))];
    termsByLesson.set(lesson, terms);
    return { lesson, shared: terms.filter((term) => inInput.has(term)).length };
  });
  scored.sort(
    (a, b) =>
      b.shared - a.shared ||
      WEIGHT[b.lesson.origin] - WEIGHT[a.lesson.origin] ||
      b.lesson.createdAt.getTime() - a.lesson.createdAt.getTime() ||
      (a.lesson.id < b.lesson.id ? -1 : 1),
  );
  return scored.map(({ lesson }) => lesson);
}
