import { SkillError } from "skillwright";
import { forEachTask } from "skillwright/connectors";
import type { Figures } from "./figures.js";

/** Counts the main figures again, the plain way and with none of the aggregation's code, and throws if any differs. */
export function recount(
  found: Parameters<typeof forEachTask>[0],
  { period, totals, byStatus, tickets }: Figures,
): void {
  const inWeek = (time = Number.NaN): boolean => time >= period.start && time < period.end;
  const states: Record<string, number> = {};
  const counts = { created: 0, completed: 0, cancelled: 0, backlog: 0 };
  let records = 0;
  forEachTask(found, ({ state, created, finished }) => {
    records++;
    states[state] = (states[state] ?? 0) + 1;
    if (inWeek(created)) counts.created++;
    if (state === "done" && inWeek(finished)) counts.completed++;
    if (state === "cancelled" && inWeek(finished)) counts.cancelled++;
    const closedByThen =
      (state === "done" || state === "cancelled") && (finished === undefined || finished < period.end);
    if (!closedByThen && (created === undefined || created < period.end)) counts.backlog++;
  });

  const checks: [string, number, number][] = [
    ["records", totals.records, records],
    ...Object.entries(byStatus).map(([state, count]): [string, number, number] => [state, count, states[state] ?? 0]),
    ...(Object.keys(counts) as (keyof typeof counts)[]).flatMap((name): [string, number, number][] => [
      [name, totals[name], counts[name]],
      [`the tickets behind ${name}`, tickets[name].length, counts[name]],
    ]),
  ];
  const wrong = checks.filter(([, reported, counted]) => reported !== counted);
  if (wrong.length === 0) return;
  const list = wrong.map(([name, reported, counted]) => `${name} is ${reported}, but the records give ${counted}`);
  throw new SkillError("report_mismatch", `The report failed its recount, so it was not written: ${list.join("; ")}.`);
}
