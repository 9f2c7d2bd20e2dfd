import { readDay } from "skillwright/connectors";
import type { Leave, Shift } from "./availability.js";

const DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const DAY_SETS: Record<string, string> = {
  daily: "mon-sun",
  everyday: "mon-sun",
  每天: "mon-sun",
  weekdays: "mon-fri",
  工作日: "mon-fri",
  weekends: "sat-sun",
  周末: "sat-sun",
};
const TO = /\s*(?:\.\.+|[–—~至到]|\bto\b|\buntil\b|-)\s*/g;
const TIME = /(\d\d?)(?:[:.](\d\d))?(?::00)?\s*([ap]m)?/.source;
const HOURS = new RegExp(`${TIME}-${TIME}`, "g");

/** Reads "Mon-Fri 09:00-17:00; Sat 22:00-06:00". Throws an Error that says what is wrong. */
export function parseShifts(written: string): Shift[] {
  const text = written.normalize("NFKC").toLowerCase().replace(TO, "-");
  const wrong = (): Error => new Error(`"${written}" is not a shift. Write it like "Mon-Fri 09:00-17:00"`);
  const shifts: Shift[] = [];
  for (const part of text.split(/[;|\n]/).filter((each) => each.trim() !== "")) {
    let days: number[] | undefined;
    let read = 0;
    for (const match of part.matchAll(HOURS)) {
      // In "Mon 09:00-12:00, 13:00-17:00" the second span keeps the first's days.
      days = parseDays(part.slice(read, match.index), wrong) ?? days ?? [1, 2, 3, 4, 5, 6, 7];
      read = match.index + match[0].length;
      const [, hour = "", minute, half, endHour = "", endMinute, endHalf] = match;
      const [start, end] = [minutesOf(hour, minute, half), minutesOf(endHour, endMinute, endHalf)];
      // "9-5" and "1-5pm" could each be a day's shift or a far longer one.
      const unclear = half || endHalf ? !(half && endHalf) : end < start && Number(hour) <= 12 && endHour.length === 1;
      if (unclear || !(start < 1440 && end <= 1440)) throw wrong();
      shifts.push({ days, start, end });
    }
    const wholeDays = parseDays(part.slice(read), wrong);
    if (wholeDays && days) throw wrong();
    if (wholeDays) shifts.push({ days: wholeDays, start: 0, end: 1440 });
  }
  return shifts;
}

function minutesOf(hour: string, minute = "0", half?: string): number {
  if (Number(minute) > 59 || (half && Number(hour) > 12)) return Number.NaN;
  return (half ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : Number(hour)) * 60 + Number(minute);
}

function parseDays(text: string, wrong: () => Error): number[] | undefined {
  const dayOf = (word: string): number => {
    const chinese = /^(?:周|星期)?([一二三四五六日天])$/.exec(word)?.[1];
    const day = chinese
      ? Math.min("一二三四五六日天".indexOf(chinese), 6)
      : DAY_NAMES.findIndex((name) => word.length > 1 && name.startsWith(word));
    if (day < 0) throw wrong();
    return day;
  };
  const days = text
    .split(/[\s,、/&+:.]+|\band\b/)
    .filter(Boolean)
    .flatMap((word) => {
      const [first, last = first, extra] = (Object.hasOwn(DAY_SETS, word) ? (DAY_SETS[word] as string) : word)
        .split("-")
        .map(dayOf) as [number, number?, number?];
      if (extra !== undefined) throw wrong();
      return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, offset) => ((first + offset) % 7) + 1);
    });
  return days.length > 0 ? days : undefined;
}

const LEAVE_RANGE = /\.\.+|[–—~至到]|\bto\b|\buntil\b|\s-\s|(?<=\d{4}[-/.]\d\d?[-/.]\d\d?)[-/]/;

/** Reads "2027-01-04..2027-01-08; 2027-02-01". */
export function parseLeave(written: string): Leave[] {
  return (
    written
      .normalize("NFKC")
      // The comma of "Feb 15, 2027" separates nothing.
      .split(/[;|、\n]|,(?!\s*\d{4}(?![-/.年]\d))/)
      .filter((part) => part.trim() !== "")
      .map((part) => {
        const days = part.split(LEAVE_RANGE).map(readDay);
        const [from, to] = [days[0], days.at(-1)];
        if (from && to && from <= to && days.length <= 2) return { from, to };
        throw new Error(`"${part.trim()}" is not clear as leave. Write it year first, like "2027-01-04..2027-01-08"`);
      })
  );
}
