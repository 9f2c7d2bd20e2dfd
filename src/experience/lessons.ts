import { listChoices, SkillError } from "../core/errors.js";
import type { Environment } from "../engine/environment.js";
import type { Runner } from "../engine/runner.js";
import { changeLesson, listLessons, MOST_LESSONS, saveLesson } from "../store/experience-lessons.js";
import { digest } from "./fingerprint.js";
import { RunData } from "./run-data.js";
import type { Lesson, NewLesson } from "./types.js";

export const LONGEST_LESSON = 400;
export const MOST_SOURCES = 10;

export type LessonDraft = Omit<Lesson, "id" | "shared" | "createdAt">;

const invalid = (message: string): SkillError => new SkillError("invalid_lesson", message);

/** The same topic, by default the same text, is the same lesson. */
const lessonId = ({ skill, tenant, step, text }: LessonDraft, topic = text): string =>
  digest(skill, tenant ?? "", step ?? "", topic).slice(0, 12);

/**
 * Adds a lesson, or adds its runs to the one on the same topic, whose status stays as it is.
 * Gives undefined if the skill has no room for it.
 */
export async function keepLesson(env: Environment, draft: LessonDraft, topic?: string): Promise<Lesson | undefined> {
  const id = lessonId(draft, topic);
  const [known] = await listLessons(env.database, { id });
  const runs = [...new Set([...(known?.runs ?? []), ...draft.runs])].sort().slice(-MOST_SOURCES);
  const lesson = { ...(known ?? { ...draft, id, shared: false, createdAt: env.clock.now() }), text: draft.text, runs };
  if (known && known.text === lesson.text && known.runs.join() === runs.join()) return known;
  return (await saveLesson(env.database, lesson)) ? lesson : known;
}

/** Gives the text as it is stored, on one line. Throws if it holds more than method. */
export function checkWording(env: Environment, wording: unknown, data: RunData, origin: "person" | "draft"): string {
  const text = typeof wording === "string" ? wording.replace(/[\s\p{Cc}]+/gu, " ").trim() : "";
  if (text === "" || text.length > LONGEST_LESSON)
    throw invalid(`A lesson is text of 1 to ${LONGEST_LESSON} characters, and this one has ${text.length}.`);
  if (env.secrets.hideInMessage(text) !== text || text.includes("[secret]"))
    throw invalid("The lesson holds a secret.");
  const quoted = data.quotedIn(text, { names: origin === "draft" });
  if (quoted === undefined) return text;
  throw invalid(`The lesson repeats "${quoted}" from its runs' data. Say the method in words that fit other data too.`);
}

/** Checks a person's lesson against the runs that it names, and stores nothing. */
export async function draftOwnLesson(runner: Runner, { text, runs: ids, step, by }: NewLesson): Promise<LessonDraft> {
  if (!Array.isArray(ids) || ids.length === 0 || ids.length > MOST_SOURCES)
    throw invalid(`A lesson needs evidence: name 1 to ${MOST_SOURCES} runs that show the need for it.`);
  const runs = await Promise.all(ids.map((id) => runner.load(id)));
  const { pin, tenant } = runs[0] as (typeof runs)[number];
  if (runs.some((run) => run.pin.skill !== pin.skill || run.tenant !== tenant))
    throw invalid("A lesson's runs must be of one skill and one tenant.");
  if (step !== undefined && !pin.steps.includes(step))
    throw invalid(`${pin.skill} has no step "${step}". It has: ${listChoices(pin.steps)}.`);

  const data = new RunData();
  for (const run of runs) data.addRun(run, await runner.env.store.steps(run.id));
  return {
    ...{ skill: pin.skill, tenant, step, runs: [...ids], text: checkWording(runner.env, text, data, "person") },
    ...{ status: "active", origin: "person", audience: "model", note: `Written by ${by ?? "unknown"}.` },
  };
}

export async function addLesson(runner: Runner, given: NewLesson): Promise<Lesson> {
  return keepOwnLesson(runner.env, await draftOwnLesson(runner, given), given.by);
}

export async function keepOwnLesson(env: Environment, draft: LessonDraft, by?: string): Promise<Lesson> {
  const lesson = await keepLesson(env, draft);
  if (!lesson) throw noRoom(draft);
  return lesson.status === "active" ? lesson : acceptLesson(env, lesson.id, by);
}

export function acceptLesson(env: Environment, id: string, by = "unknown"): Promise<Lesson> {
  return change(env, id, () => ({ status: "active", note: `Accepted by ${by}.` }));
}

/** If it comes back, it is its own tenant's again. */
export function withdrawLesson(env: Environment, id: string, by = "unknown"): Promise<Lesson> {
  return change(env, id, () => ({ status: "withdrawn", shared: false, note: `Withdrawn by ${by}.` }));
}

export function promoteLesson(env: Environment, id: string, by = "unknown"): Promise<Lesson> {
  return change(env, id, ({ status, audience }) => {
    if (status !== "active") throw invalid(`Lesson ${id} is ${status}. Accept it before you promote it.`);
    if (audience !== "model") throw invalid(`Lesson ${id} is advice for the maintainer, and goes into no prompt.`);
    return { shared: true, note: `Promoted to every tenant by ${by}.` };
  });
}

async function change(env: Environment, id: string, edit: (lesson: Lesson) => Partial<Lesson>): Promise<Lesson> {
  for (let before: Lesson | undefined; ; ) {
    const [lesson] = await listLessons(env.database, { id: String(id) });
    if (!lesson) throw new SkillError("unknown_lesson", `There is no lesson "${id}" in this store.`);
    // The last write failed though nobody else had changed the lesson.
    if (lesson.status === before?.status) throw noRoom(lesson);
    const changed = { ...lesson, ...edit(lesson) };
    if (await changeLesson(env.database, lesson, changed)) return changed;
    before = lesson;
  }
}

export const noRoom = ({ skill }: { skill: string }): SkillError =>
  new SkillError("lesson_limit", `${skill} has ${MOST_LESSONS} lessons for this tenant. Withdraw one first.`);
