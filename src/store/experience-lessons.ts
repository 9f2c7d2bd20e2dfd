import type { Lesson, Scope } from "../experience/types.js";
import type { Database } from "./database.js";
import { whereEqual } from "./experience-filter.js";
import { writeRevision } from "./experience-marks.js";

/** For each skill, tenant and audience. Withdrawn ones don't count. */
export const MOST_LESSONS = 20;

interface LessonRow extends Pick<Lesson, "id" | "skill" | "status" | "origin" | "audience" | "note" | "text"> {
  tenant: string;
  step: string | null;
  shared: number;
  created_at: number;
  runs: string;
}

const toLesson = ({ created_at, ...row }: LessonRow): Lesson => ({
  ...row,
  tenant: row.tenant || undefined,
  step: row.step ?? undefined,
  shared: row.shared === 1,
  runs: JSON.parse(row.runs),
  createdAt: new Date(created_at),
});

const IN_PROMPTS = "skill = ? AND status = 'active' AND audience = 'model'";
const HAS_ROOM = `(SELECT count(*) FROM lessons AS other WHERE other.skill = ? AND other.tenant = ?
  AND other.audience = ? AND other.status <> 'withdrawn' AND other.id <> ?) < ${MOST_LESSONS}`;

/** A tenant's lessons include those that were promoted to all. */
export async function listLessons(
  database: Database,
  { skill, tenant, status, id }: Scope & { status?: Lesson["status"]; id?: string },
): Promise<Lesson[]> {
  const [where, ...values] = whereEqual({ id, skill, status });
  const [owned, ...owner] = whereEqual({ tenant });
  const sql = `SELECT * FROM lessons WHERE ${where} AND (${owned} OR shared = 1) ORDER BY skill, created_at, id`;
  return (await database.read<LessonRow>(sql, ...values, ...owner)).map(toLesson);
}

export async function sharedLessons(database: Database, skill: string): Promise<Lesson[]> {
  const sql = `SELECT * FROM lessons WHERE ${IN_PROMPTS} AND shared = 1`;
  return (await database.read<LessonRow>(sql, skill)).map(toLesson);
}

export async function ownLessons(database: Database, skill: string, tenant: string): Promise<Lesson[]> {
  const sql = `SELECT * FROM lessons WHERE ${IN_PROMPTS} AND shared = 0 AND tenant = ?`;
  return (await database.read<LessonRow>(sql, skill, tenant)).map(toLesson);
}

export async function tenantsWithLessons(database: Database, skill: string): Promise<Set<string>> {
  const sql = `SELECT DISTINCT tenant FROM lessons WHERE ${IN_PROMPTS} AND shared = 0`;
  return new Set((await database.read<{ tenant: string }>(sql, skill)).map((row) => row.tenant));
}

/** Adds a lesson, or gives the one with its id this text and these runs. False if there is no room. */
export async function saveLesson(database: Database, lesson: Lesson): Promise<boolean> {
  const { id, skill, tenant = "", audience } = lesson;
  const [saved] = await writeRevision(database, [
    `INSERT INTO lessons (id, skill, tenant, step, status, origin, audience, created_at, note, runs, text)
     SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? WHERE ${HAS_ROOM}
     ON CONFLICT (id) DO UPDATE SET runs = excluded.runs, text = excluded.text`,
    ...[id, skill, tenant, lesson.step ?? null, lesson.status, lesson.origin, audience, lesson.createdAt.getTime()],
    ...[lesson.note, JSON.stringify(lesson.runs), lesson.text],
    ...[skill, tenant, audience, id],
  ]);
  return saved?.changes === 1;
}

/** False if somebody else has changed its status meanwhile, or if there is no room to bring it back. */
export async function changeLesson(
  database: Database,
  from: Lesson,
  { status, shared, note }: Pick<Lesson, "status" | "shared" | "note">,
): Promise<boolean> {
  const { id, skill, tenant = "", audience } = from;
  const [changed] = await writeRevision(database, [
    `UPDATE lessons SET status = ?, shared = ?, note = ? WHERE id = ? AND status = ? AND ${HAS_ROOM}`,
    ...[status, shared ? 1 : 0, note, id, from.status],
    ...[skill, tenant, audience, id],
  ]);
  return changed?.changes === 1;
}

/** A withdrawn lesson stays, so that it isn't derived again. */
export async function deleteLesson(database: Database, id: string): Promise<void> {
  await writeRevision(database, ["DELETE FROM lessons WHERE id = ? AND status <> 'withdrawn'", id]);
}
