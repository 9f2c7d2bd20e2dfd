import { z } from "zod";
import { SkillError } from "../core/errors.js";
import { toJson } from "../core/json.js";
import type { Environment } from "../engine/environment.js";
import { judge } from "../model/judge.js";
import { listCorrections } from "../store/experience-corrections.js";
import { changeLesson } from "../store/experience-lessons.js";
import { choiceReader, listedValues, sameChoices } from "./choices.js";
import { accuracyOf, decisionPolicy } from "./evaluate.js";
import { checkWording, keepLesson, LONGEST_LESSON, MOST_SOURCES, noRoom } from "./lessons.js";
import { percent } from "./percent.js";
import { replay } from "./replay.js";
import { RunData } from "./run-data.js";
import { ActiveLessons, mostRelevant } from "./select.js";
import type { Correction, DraftOptions, Lesson } from "./types.js";

const TRIAL_TIMES = 3;
const MOST_TRIAL_CASES = 30;
const LONGEST_EVIDENCE = 4000;

const BRIEF = `People corrected a model's answers to one kind of decision. Write one lesson that would help it next time.
State a method that holds for any user and any data, in at most ${LONGEST_LESSON} characters.
Include no name, identifier, number or quotation from a case. If the cases show no common method, answer null.`;

/** Drafts one lesson for each step with corrections. A run with no tenant is a tenant of its own here. */
export async function draftLessons(env: Environment, options: DraftOptions): Promise<Lesson[]> {
  const { skill, tenant = "" } = options;
  if (typeof skill !== "string") throw new SkillError("invalid_option", "Name the skill to draft lessons for.");
  const corrections = await listCorrections(env.database, { skill, tenant });
  const lessons: Lesson[] = [];
  for (const step of new Set(corrections.map((correction) => correction.step))) {
    const cases = corrections.filter((correction) => correction.step === step).slice(0, MOST_TRIAL_CASES);
    const lesson = await draft(env, cases, options);
    if (lesson) lessons.push(lesson.status === "proposed" ? await tryOut(env, lesson, cases, options) : lesson);
  }
  return lessons;
}

async function draft(env: Environment, cases: Correction[], options: DraftOptions): Promise<Lesson | undefined> {
  const wrong = cases.filter(({ given, answer, schema }) => !sameChoices(given, answer, schema)).slice(0, MOST_SOURCES);
  const [latest] = wrong;
  if (!latest) return undefined;
  const data = new RunData();
  for (const each of cases) {
    const run = await env.store.get(each.runId);
    if (run) data.addRun(run, await env.store.steps(run.id), each.step);
    data.addCase(each);
  }

  const shown = wrong.map((each) => describeCase(each, data, options.withEvidence));
  const verdict = await judge(env.model, {
    model: env.model.nameFor("decision", options.model),
    criteria: BRIEF,
    evidence: toJson({ criteria: latest.criteria, cases: shown }),
    answer: z.object({ lesson: z.string().nullable() }),
  });
  if (!verdict.ok) {
    throw new SkillError(
      `model_${verdict.code}`,
      `No lesson was drafted. ${env.secrets.hideInMessage(verdict.message)}`,
    );
  }
  if (verdict.value.lesson === null) return undefined;
  const { skill, tenant, step } = latest;
  const lesson = await keepLesson(env, {
    ...{ skill, tenant, step, runs: wrong.map(({ runId }) => runId) },
    ...{ status: "proposed", origin: "draft", audience: "model", note: "Drafted by a model." },
    text: checkWording(env, verdict.value.lesson, data, "draft"),
  });
  if (!lesson) throw noRoom(latest);
  return lesson;
}

/** Without the evidence, and without any text of an answer, nothing that a user wrote reaches the drafting model. */
function describeCase({ given, answer, schema, reason, evidence }: Correction, data: RunData, full = false): object {
  if (full) return { evidence: evidence.slice(0, LONGEST_EVIDENCE), wrong: given, right: answer, reason };
  const listed = listedValues(schema);
  const isSafe = (value: unknown): boolean =>
    typeof value !== "string" || (listed.has(value) && data.isOwnLabel(value));
  const [wrong, right] = [given, answer].map((each) =>
    choiceReader(
      [given, answer],
      schema,
    )(each).filter(({ path, value }) => isSafe(value) && (!path || data.isOwnLabel(path))),
  );
  return { wrong, right, reason };
}

/** Replays the corrected cases without the lesson and with it, and makes it active if it does no worse. */
async function tryOut(env: Environment, lesson: Lesson, cases: Correction[], options: DraftOptions): Promise<Lesson> {
  const active = await new ActiveLessons(env.database).all(lesson.skill, lesson.tenant);
  const accuracyWith = async (...extra: string[]): Promise<number | undefined> => {
    const replays = await Promise.all(
      cases.map(async (each) => {
        const lessons = [...mostRelevant(active, [each.step], each.evidence).map(({ text }) => text), ...extra];
        const question = { ...(await decisionPolicy(env, each, each.version)), lessons };
        return { found: { ...each, expected: each.answer }, question };
      }),
    );
    const replayed = (await replay(env, replays, TRIAL_TIMES)).cases;
    return replayed.some(({ errors }) => errors.length > 0) ? undefined : accuracyOf(replayed, TRIAL_TIMES);
  };
  const [before, after] = [await accuracyWith(), await accuracyWith(lesson.text)];

  let note = "Its trial didn't finish, because the model failed.";
  let passed = false;
  if (before !== undefined && after !== undefined) {
    note = `On ${cases.length} corrected ${cases.length === 1 ? "case" : "cases"}: ${percent(before)} right without it, ${percent(after)} with it.`;
    // A planted instruction can do well on a trial, and a lesson that gets nothing right has shown nothing.
    passed = after >= before && after > 0 && !options.withEvidence;
    if (options.withEvidence) note += " It was drafted from users' text, so a person must accept it.";
  }
  const tried: Lesson = { ...lesson, status: passed ? "active" : "proposed", note };
  return (await changeLesson(env.database, lesson, tried)) ? tried : lesson;
}
