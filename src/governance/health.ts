import { z } from "zod";
import { byVersion } from "../catalog/listed.js";
import { parseOrThrow } from "../core/schema.js";
import type { Environment } from "../engine/environment.js";
import { requireSkill } from "../engine/start.js";
import * as figures from "../store/experience-figures.js";
import { flagsOf, QUIET_DAYS } from "./flags.js";
import { routingHealth } from "./routing-health.js";
import type { HealthDay, HealthOptions, HealthReport, SkillHealth, VersionHealth } from "./types.js";

const TIMED_RUNS = 2000;

const optionsSchema = z.strictObject({
  skill: z.string().optional(),
  tenant: z.string().optional(),
  days: z.int().min(1).max(400).default(14),
});

type SkillVersion = figures.SkillVersion;

const dateOf = (day: number): string => new Date(day * figures.DAY_MS).toISOString().slice(0, 10);
const share = (part: number, whole: number): number | undefined => (whole > 0 ? part / whole : undefined);
const total = <Field extends string>(rows: readonly Record<Field, number>[], field: Field): number =>
  rows.reduce((sum, row) => sum + row[field], 0);

export async function health(env: Environment, options: HealthOptions = {}): Promise<HealthReport> {
  const { skill: only, tenant, days } = parseOrThrow(optionsSchema, options, "invalid_option", "Invalid options");
  const { database } = env;
  const today = Math.floor(env.clock.now().getTime() / figures.DAY_MS);
  const period = { fromDay: today - days + 1, tenant };
  const quietFrom = today - QUIET_DAYS + 1;
  const dates = Array.from({ length: days }, (_, index) => dateOf(period.fromDay + index));
  const [entries, finished, unfinished, agreements, corrections] = await Promise.all([
    env.catalog.entries(),
    figures.versionsWithRuns(database, only),
    figures.unfinishedRuns(database, tenant),
    figures.agreements(database, period),
    figures.correctionCounts(database, period),
  ]);
  const routing = await routingHealth(env, entries, only);

  const versionHealth = async (of: SkillVersion): Promise<{ health: VersionHealth; lately: number }> => {
    const own = <Row extends SkillVersion>(rows: readonly Row[]): Row[] =>
      rows.filter(({ skill, version }) => skill === of.skill && version === of.version);
    const [read, durations] = await Promise.all([
      figures.dayFigures(database, of, { fromDay: Math.min(period.fromDay, quietFrom), tenant }),
      figures.latestDurations(database, of, period, TIMED_RUNS),
    ]);
    const rows = read.filter(({ day }) => day >= period.fromDay && day <= today);
    const runsThatAre = (status: string): number =>
      total(
        [...rows, ...own(unfinished)].filter((row) => row.status === status),
        "runs",
      );
    const [succeeded, failed, open] = [runsThatAre("success"), runsThatAre("failed"), total(own(unfinished), "runs")];
    const sorted = Float64Array.from(durations).sort();
    const percentile = (rank: number): number | undefined => sorted[Math.ceil(sorted.length * rank) - 1];
    const health = {
      version: of.version,
      runs: total(rows, "runs") + open,
      succeeded,
      failed,
      cancelled: runsThatAre("cancelled"),
      waiting: runsThatAre("need_human_input"),
      asked: total(rows, "asked"),
      successRate: share(succeeded, succeeded + failed),
      p50Ms: percentile(0.5),
      p95Ms: percentile(0.95),
      tokens: total(rows, "tokens"),
      decisions: total(rows, "decisions"),
      fallbackShare: share(total(rows, "fallbacks"), total(rows, "decisions")),
      agreement: share(total(own(agreements), "agreeing"), total(own(agreements), "samples")),
      corrections: total(own(corrections), "corrections"),
      series: seriesOf(rows, dates, period.fromDay),
    };
    const recent = read.filter(({ day }) => day >= quietFrom);
    return { health, lately: total(recent, "runs") + open };
  };

  const stored = [...finished, ...unfinished];
  const names = only === undefined ? [...entries.map(({ name }) => name), ...stored.map(({ skill }) => skill)] : [only];
  const skills = await Promise.all(
    [...new Set(names)].sort().map(async (skill): Promise<SkillHealth[]> => {
      const entry = entries.find(({ name }) => name === skill);
      const withRuns = stored.filter((row) => row.skill === skill).map(({ version }) => version);
      if (!entry && withRuns.length === 0) await requireSkill(env.catalog, skill);
      const present = entry?.kind === "class" ? await env.catalog.versions(skill) : [];
      const all = await Promise.all(
        [...new Set([...withRuns, ...present])].map((version) => versionHealth({ skill, version })),
      );
      const versions = all
        .map(({ health }) => health)
        .filter(({ version, runs }) => runs > 0 || present.includes(version));
      // A bundled skill that the project doesn't use, or one that is gone, is not the project's concern.
      if (only === undefined && (!entry || entry.bundled) && total(versions, "runs") === 0) return [];
      const report = {
        skill,
        ...routing.rates.get(skill),
        versions: versions.sort((a, b) => byVersion(a.version, b.version)),
      };
      // An agent loads an instruction skill without a run of its own, and a bundled one isn't the project's to mend.
      const lately = entry?.kind === "class" && !entry.bundled ? total(all, "lately") : undefined;
      return [{ ...report, flags: flagsOf(report, lately, routing.overlaps) }];
    }),
  );
  return { from: dateOf(period.fromDay), to: dateOf(today), skills: skills.flat(), overlaps: routing.overlaps };
}

function seriesOf(rows: readonly figures.DayFigures[], dates: readonly string[], fromDay: number): HealthDay[] {
  const series = dates.map((day) => ({ day, runs: 0, failed: 0, tokens: 0 }));
  for (const { day, status, runs, tokens } of rows) {
    const point = series[day - fromDay] as HealthDay;
    point.runs += runs;
    point.tokens += tokens;
    if (status === "failed") point.failed += runs;
  }
  return series;
}
