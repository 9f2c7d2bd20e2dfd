import { DateTime } from "luxon";

/** `days` are ISO weekdays, on which the shift starts. Times are minutes of the day; an `end` up to `start` is on the next. */
export interface Shift {
  days: number[];
  start: number;
  end: number;
}

/** Calendar days, both included. */
export interface Leave {
  from: string;
  to: string;
}

export interface Roster {
  timezone: string;
  /** With none, the person is always on shift. */
  shifts: Shift[];
  leave: Leave[];
}

export type Availability = "available" | "off shift" | "on leave";

export function availabilityAt({ timezone, shifts, leave }: Roster, time: Date): Availability {
  if (shifts.length === 0 && leave.length === 0) return "available";
  const now = DateTime.fromJSDate(time, { zone: timezone });
  const minute = now.hour * 60 + now.minute;
  const isLeave = (day: DateTime): boolean =>
    leave.some(({ from, to }) => from <= `${day.toISODate()}` && `${day.toISODate()}` <= to);
  if (isLeave(now)) return "on leave";
  const startedToday = ({ days, start, end }: Shift): boolean =>
    days.includes(now.weekday) && minute >= start && (minute < end || end <= start);
  if (shifts.length === 0 || shifts.some(startedToday)) return "available";
  const yesterday = now.minus({ days: 1 });
  if (!shifts.some(({ days, start, end }) => end <= start && minute < end && days.includes(yesterday.weekday)))
    return "off shift";
  return isLeave(yesterday) ? "on leave" : "available";
}
