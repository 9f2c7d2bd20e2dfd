import { z } from "zod";
import { listChoices, SkillError } from "../core/errors.js";
import { toJson } from "../core/json.js";
import type { DecisionRecord, RunRecord, StepRecord } from "../core/records.js";
import { parseOrThrow } from "../core/schema.js";
import type { Environment } from "../engine/environment.js";
import type { Runner } from "../engine/runner.js";
import { deleteCorrections, findCorrection, saveCorrection } from "../store/experience-corrections.js";
import { deleteLesson, listLessons, saveLesson } from "../store/experience-lessons.js";
import { choiceReader, fieldOf, listedValues } from "./choices.js";
import { questionOf } from "./fingerprint.js";
import { draftOwnLesson, keepLesson, keepOwnLesson, type LessonDraft } from "./lessons.js";
import { RunData } from "./run-data.js";
import type { Correction, CorrectOptions, Lesson } from "./types.js";

const LONGEST_REASON = 2000;

const invalid = (message: string): SkillError => new SkillError("invalid_correction", message);

export async function correct(
  runner: Runner,
  runId: string,
  step: string,
  value: unknown,
  { by = "unknown", reason, lesson: wording }: CorrectOptions = {},
): Promise<{ correction: Correction; lesson?: Lesson }> {
  const { env } = runner;
  const run = await runner.load(runId);
  const rows = await env.store.steps(runId);
  const decision = decisionAt(run, rows, step);
  const { criteria, evidence, schema, answer: given } = decision;
  const fitting = parseOrThrow(z.fromJSONSchema(schema), value, "invalid_correction", "The answer doesn't fit");
  if (reason !== undefined && (typeof reason !== "string" || reason.length > LONGEST_REASON))
    throw invalid(`A correction's reason is text of at most ${LONGEST_REASON} characters.`);
  const correction: Correction = {
    ...{ runId, tenant: run.tenant, skill: run.pin.skill, version: run.pin.version, step },
    ...{ criteria, evidence, schema, given, by, at: env.clock.now() },
    answer: JSON.parse(env.secrets.hideInData(toJson(fitting))),
    reason: reason ? env.secrets.hideInMessage(reason) : undefined,
  };

  // Whatever can be refused comes first, so that a refused call changes nothing.
  const own = wording ? await draftOwnLesson(runner, { text: wording, runs: [runId], step, by }) : undefined;
  const written = own && (await keepOwnLesson(env, own, by));
  const question = questionOf(correction);
  const replaced = await findCorrection(env.database, question);
  // This run only repeated the earlier correction, so the model's own mistake is still that one's.
  if (replaced && replaced.runId === decision.recalledFrom) correction.given = replaced.given;
  await saveCorrection(env.database, question, decision.fingerprint, correction);
  if (replaced) await retract(env, replaced);
  // A fallback rule's mistake teaches the model nothing.
  if (written || wording === false || decision.source === "fallback") return { correction, lesson: written };
  const derived = lessonFrom(correction, new RunData().addRun(run, rows, step));
  return { correction, lesson: derived && (await keepLesson(env, derived)) };
}

export async function withdrawCorrection(env: Environment, runId: string, step: string): Promise<void> {
  const deleted = await deleteCorrections(env.database, runId, step);
  if (deleted.length === 0) throw invalid(`Run ${runId} has no correction of "${step}".`);
  for (const correction of deleted) await retract(env, correction);
}

function decisionAt(run: RunRecord, rows: readonly StepRecord[], step: string): DecisionRecord {
  const decided = rows.filter(({ detail }) => detail.decision);
  const decision = decided.findLast(({ name }) => name === step)?.detail.decision;
  if (decision) return decision;
  if (run.pause?.step.name === step && run.pause.step.detail.decision)
    throw invalid(`Run ${run.id} is waiting for a person to decide "${step}". Answer it instead.`);
  const names = [...new Set(decided.map(({ name }) => name))];
  throw invalid(`Run ${run.id} made no decision at "${step}". Its decisions: ${listChoices(names)}.`);
}

/** A derived lesson goes when the last correction behind it does. */
async function retract(env: Environment, { skill, tenant = "", step, runId }: Correction): Promise<void> {
  for (const lesson of await listLessons(env.database, { skill, tenant })) {
    if (lesson.origin !== "correction" || lesson.step !== step || !lesson.runs.includes(runId)) continue;
    const runs = lesson.runs.filter((id) => id !== runId);
    await (runs.length > 0 ? saveLesson(env.database, { ...lesson, runs }) : deleteLesson(env.database, lesson.id));
  }
}

/** Fixed sentences, filled in only with the answer schema's own words. None if no choice was changed. */
function lessonFrom(correction: Correction, data: RunData): LessonDraft | undefined {
  const { given, answer, schema, skill, tenant, step, runId, by } = correction;
  const choicesOf = choiceReader([given, answer], schema);
  const [before, after] = [given, answer].map(
    (each) => new Map(choicesOf(each).map((leaf) => [leaf.path, leaf.value])),
  );
  const path = [...(after?.keys() ?? []), ...(before?.keys() ?? [])].find((at) => before?.get(at) !== after?.get(at));
  if (path === undefined) return undefined;

  const [wrong, right] = [before?.get(path), after?.get(path)];
  const listed = listedValues(schema);
  const isLabel = (choice: unknown): boolean =>
    typeof choice === "boolean" || (typeof choice === "string" && listed.has(choice) && data.isOwnLabel(choice));
  const field = data.isOwnLabel(fieldOf(path)) ? `"${fieldOf(path)}"` : "the answer";
  let text = `People have corrected ${field}. Check the evidence against every one of the criteria before you choose it.`;
  if (isLabel(wrong) && isLabel(right)) {
    const [from, to] = [toJson(wrong), toJson(right)];
    text = `People have corrected ${field} from ${from} to ${to}. Before you answer ${from}, check whether the evidence meets a criterion for ${to}, even indirectly.`;
  } else if (typeof wrong === "number" && typeof right === "number") {
    text = `People have corrected ${field} because it was too ${wrong < right ? "low" : "high"}. Check it against the criteria before you answer.`;
  }
  const note = `Derived from a correction by ${by}.`;
  return { skill, tenant, step, text, status: "active", origin: "correction", audience: "model", runs: [runId], note };
}
