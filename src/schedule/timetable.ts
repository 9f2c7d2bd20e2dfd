import { Cron } from "croner";
import { DateTime, IANAZone } from "luxon";

export interface Timing {
  cron: string;
  timezone: string;
}

// With this rule "30 1,2 * * *" also runs once for each of its times on the days that the clocks change.
const RULES = { mode: "5-or-6-parts", fixedTimeRule: "no-wildcard" } as const;

const cronOf = ({ cron, timezone }: Timing): Cron => new Cron(cron, { ...RULES, timezone });

/** The first `most` slots that are later than `after` and no later than `until`. */
export function slotsAfter(timing: Timing, after: number, most: number, until = Infinity): number[] {
  const cron = cronOf(timing);
  const slots: number[] = [];
  while (slots.length < most) {
    const next = cron.nextRun(new Date(slots.at(-1) ?? after))?.getTime();
    if (next === undefined || next > until) break;
    slots.push(next);
  }
  return slots;
}

export const nextSlot = (timing: Timing, after: number): number | null => slotsAfter(timing, after, 1)[0] ?? null;

/** The last `most` slots that are no later than `until`, oldest first. */
export function slotsUntil(timing: Timing, until: number, most: number): number[] {
  return cronOf(timing)
    .previousRuns(most, new Date(until + 1))
    .map(Number)
    .reverse();
}

export function cronProblem(cron: string): string | undefined {
  const example = 'Write minute, hour, day, month and weekday, as in "5 9 * * MON".';
  // Croner would take a pattern with a colon for a date.
  if (!/^(@\w+|([^\s:]+\s+){4,5}[^\s:]+)$/.test(cron)) return `Not a cron pattern. ${example}`;
  const checked = Cron.validate(cron, RULES);
  if (!checked.valid) return `${checked.message.replace(/^CronPattern: |\.$/g, "")}. ${example}`;
  return nextSlot({ cron, timezone: "UTC" }, 0) === null ? "No date ever matches this pattern." : undefined;
}

/** Abbreviations are refused: Node takes CST for Chicago, and Etc/GMT+8 is eight hours behind. */
export const isTimezone = (name: string): boolean =>
  /^(UTC|Etc\/UTC|(?!Etc\/)\w+\/.+)$/i.test(name) && IANAZone.create(name).isValid;

/** Reads an ISO day or time in `timezone`. A day gives its first or its last moment. */
export function readTime(time: Date | string, timezone: string, edge: "start" | "end"): number | undefined {
  if (time instanceof Date) return Number.isNaN(time.getTime()) ? undefined : time.getTime();
  const text = String(time).trim().replaceAll("/", "-").replace(" ", "T");
  const parsed = DateTime.fromISO(text, { zone: timezone });
  if (!parsed.isValid || !/^\d{4}-\d\d-\d\d/.test(text)) return undefined;
  return (edge === "end" && !text.includes("T") ? parsed.endOf("day") : parsed).toMillis();
}

export function formatSlot(time: Date | number, timezone: string): string {
  const local = DateTime.fromMillis(Number(time), { zone: timezone, locale: "en-US" });
  return local.toFormat(local.second === 0 ? "ccc yyyy-MM-dd HH:mm" : "ccc yyyy-MM-dd HH:mm:ss");
}
