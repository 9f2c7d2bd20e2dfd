import { DateTime } from "luxon";

export const DAY_MS = 86_400_000;
export const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"] as const;
const TREND_WEEKS = 8;

export interface Week {
  /** Such as "2026-W10": the ISO week of its Thursday. */
  week: string;
  firstDay: string;
  lastDay: string;
  /** In milliseconds. The start is in the week, and the end is not. */
  start: number;
  end: number;
}

export interface Period extends Week {
  timezone: string;
  /** When ages and lateness are judged: the week's end, or the run's time if that comes first. */
  asOf: number;
}

const dayIn = (week: string): DateTime =>
  DateTime.fromISO(week.toUpperCase().replace(/(W\d\d)$/, "$1-4"), { zone: "UTC" });

export const isWeek = (text: string): boolean => /^[12]\d{3}-(W\d\d|\d\d-\d\d)$/i.test(text) && dayIn(text).isValid;

/** The calendar day of an instant, such as "2026-03-04". */
export const dayOf = (time: number, zone: string): string => DateTime.fromMillis(time, { zone }).toISODate() as string;

export const daysBetween = (earlier: string, later: string): number =>
  (Date.parse(later) - Date.parse(earlier)) / DAY_MS;

/** The named week, or the last that was complete at `now`, with the weeks of the trend, oldest first. */
export function findPeriod(
  { week, weekStart }: { week?: string; weekStart: (typeof WEEKDAYS)[number] },
  timezone: string,
  now: number,
): { period: Period; weeks: Week[] } {
  // Days are counted in UTC, where each has 24 hours, and only then placed in the zone.
  const day = week ? dayIn(week) : dayIn(dayOf(now, timezone)).minus({ weeks: 1 });
  const first = day.minus({ days: (day.weekday + 6 - WEEKDAYS.indexOf(weekStart)) % 7 });
  const weeks = Array.from({ length: TREND_WEEKS }, (_, index) =>
    weekFrom(first.minus({ weeks: TREND_WEEKS - 1 - index }), timezone),
  );
  const own = weeks.at(-1) as Week;
  return { period: { ...own, timezone, asOf: Math.min(own.end, now) }, weeks };
}

function weekFrom(first: DateTime, zone: string): Week {
  const midnight = (day: DateTime): number => day.setZone(zone, { keepLocalTime: true }).toMillis();
  return {
    week: first
      .plus({ days: (11 - first.weekday) % 7 })
      .toISOWeekDate()
      ?.slice(0, 8) as string,
    firstDay: first.toISODate() as string,
    lastDay: first.plus({ days: 6 }).toISODate() as string,
    start: midnight(first),
    end: midnight(first.plus({ days: 7 })),
  };
}
