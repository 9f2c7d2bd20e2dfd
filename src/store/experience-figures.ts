import type { Database } from "./database.js";
import { whereEqual } from "./experience-filter.js";
import { FINISH_DAY } from "./experience-tables.js";

export const DAY_MS = 86_400_000;

export interface SkillVersion {
  skill: string;
  version: string;
}

/** From a UTC day on, counted from 1970. */
export interface Period {
  fromDay: number;
  tenant?: string;
}

export interface DayFigures {
  day: number;
  status: string;
  runs: number;
  tokens: number;
  decisions: number;
  fallbacks: number;
  asked: number;
}

// Postgres gives a sum of BIGINTs as a decimal, which would arrive as text.
const sum = (column: string): string => `CAST(COALESCE(SUM(${column}), 0) AS BIGINT)`;
const FINISHED = "finished_at IS NOT NULL";

/** Each version with a finished run. It hops along the index, so the number of runs doesn't matter. */
export async function versionsWithRuns(database: Database, only?: string): Promise<SkillVersion[]> {
  const next = async (sql: string, ...after: string[]): Promise<SkillVersion | undefined> =>
    (
      await database.read<SkillVersion>(
        `SELECT skill, version FROM runs WHERE ${FINISHED} AND ${sql} ORDER BY skill, version LIMIT 1`,
        ...after,
      )
    )[0];
  const found: SkillVersion[] = [];
  for (let pair = await next(only === undefined ? "skill > ?" : "skill = ?", only ?? ""); pair; ) {
    found.push(pair);
    const { skill, version } = pair;
    pair = await next("skill = ? AND version > ?", skill, version);
    if (only === undefined) pair ??= await next("skill > ?", skill);
  }
  return found;
}

export function dayFigures(database: Database, of: SkillVersion, { fromDay, tenant }: Period): Promise<DayFigures[]> {
  const [where, ...values] = whereEqual({ ...of, tenant });
  return database.read(
    `SELECT ${FINISH_DAY} AS day, status, count(*) AS runs, ${sum("tokens")} AS tokens, ${sum("decisions")} AS decisions,
       ${sum("fallbacks")} AS fallbacks, count(NULLIF(questions, 0)) AS asked
     FROM runs WHERE ${FINISHED} AND ${where} AND ${FINISH_DAY} >= ? GROUP BY ${FINISH_DAY}, status`,
    ...values,
    fromDay,
  );
}

/** LIKE keeps `status` in the index's order, where = would make the planner drop it and sort. */
export async function latestDurations(
  database: Database,
  of: SkillVersion,
  { fromDay, tenant }: Period,
  limit: number,
): Promise<number[]> {
  const [where, ...values] = whereEqual({ ...of, tenant });
  const rows = await database.read<{ duration_ms: number }>(
    `SELECT duration_ms FROM runs WHERE ${FINISHED} AND ${where} AND ${FINISH_DAY} >= ? AND status LIKE 'success'
     ORDER BY ${FINISH_DAY} DESC, status DESC, finished_at DESC LIMIT ?`,
    ...values,
    fromDay,
    limit,
  );
  return rows.map((row) => row.duration_ms);
}

export function unfinishedRuns(
  database: Database,
  tenant?: string,
): Promise<(SkillVersion & { status: string; runs: number })[]> {
  const [where, ...values] = whereEqual({ tenant });
  return database.read(
    `SELECT status, skill, version, count(*) AS runs FROM runs
     WHERE status <> 'success' AND status IN ('queued', 'running', 'need_human_input') AND ${where}
     GROUP BY status, skill, version`,
    ...values,
  );
}

export function correctionCounts(
  database: Database,
  { fromDay, tenant }: Period,
): Promise<(SkillVersion & { corrections: number })[]> {
  const [where, ...values] = whereEqual({ tenant });
  return database.read(
    `SELECT skill, version, count(*) AS corrections FROM corrections
     WHERE ${where} AND made_at >= ? GROUP BY skill, version`,
    ...values,
    fromDay * DAY_MS,
  );
}

export interface Agreement {
  samples: number;
  /** The samples that made their question's most common choice. */
  agreeing: number;
}

export async function addAgreement(
  database: Database,
  { skill, version, tenant = "" }: SkillVersion & { tenant?: string },
  at: number,
  { samples, agreeing }: Agreement,
): Promise<void> {
  await database.write([
    `INSERT INTO agreement (skill, version, day, tenant, samples, agreeing) VALUES (?, ?, ?, ?, ?, ?)
     ON CONFLICT (skill, version, day, tenant) DO UPDATE
     SET samples = agreement.samples + excluded.samples, agreeing = agreement.agreeing + excluded.agreeing`,
    ...[skill, version, Math.floor(at / DAY_MS), tenant, samples, agreeing],
  ]);
}

export function agreements(database: Database, { fromDay, tenant }: Period): Promise<(SkillVersion & Agreement)[]> {
  const [where, ...values] = whereEqual({ tenant });
  return database.read(
    `SELECT skill, version, ${sum("samples")} AS samples, ${sum("agreeing")} AS agreeing FROM agreement
     WHERE ${where} AND day >= ? GROUP BY skill, version`,
    ...values,
    fromDay,
  );
}
