import { AFTER_NOON, BEFORE_NOON, MONTH_LANGUAGES, MONTHS, ZONE_NAMES } from "./vocabulary/dates.js";
import { fold, wordsOf } from "./words.js";

export const DAY_MS = 86_400_000;

/** Three numbers whose order the rest of the source must settle. */
export interface NumericDay {
  numbers: [number, number, number];
  dotted: boolean;
}

export interface TimeText {
  sinceMidnight: number;
  /** Milliseconds ahead of UTC, when the text says. */
  offset?: number;
}

const HALF = [...BEFORE_NOON, ...AFTER_NOON].join("|");
const PM = new RegExp(`^(${AFTER_NOON.join("|")})$`, "i");
const TIME = new RegExp(
  `^(${HALF})?\\s*(\\d{1,2})[:时時](\\d\\d)分?(?::?(\\d\\d)秒?([.,]\\d+)?)?\\s*(${HALF}|Uhr|h\\b)?\\s*([a-z]{1,4})?\\s*` +
    "(?:([+-])(\\d\\d?):?(\\d\\d)?)?(?:\\s*(?:\\(.*\\)|\\[.*\\]|UTC))?$",
  "i",
);
const TIME_START = /(?:(?:上午|下午|午前|午後|오전|오후)\s*)?\d{1,2}[:时時]\d/;

/** Splits a cell where its time begins. Each part recurs across rows, so each is parsed only once. */
export function timeStart(text: string): number {
  const colon = text.indexOf(":");
  // The usual " 9:30" and "T09:30" need no search.
  for (let at = colon - 1; at >= colon - 2 && at > 1; at--) {
    const gap = text[at - 1];
    if ((gap === " " || gap === "T") && text.charCodeAt(at - 2) < 128) return at;
  }
  const at = text.search(TIME_START);
  return at < 0 ? text.length : at;
}

export function parseTime(text: string): TimeText | undefined {
  const match = TIME.exec(text);
  if (!match) return undefined;
  const [, halfBefore, hours, minutes, seconds = 0, fraction = ".", halfAfter, zone, sign, zoneHours, zoneMinutes = 0] =
    match;
  const half = halfBefore ?? (/^(Uhr|h)$/i.test(halfAfter ?? "") ? undefined : halfAfter);
  const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (PM.test(half) ? 12 : 0) : Number(hours);
  if (hour > 23 || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  const milliseconds = Number(fraction.slice(1, 4).padEnd(3, "0"));
  const sinceMidnight = ((hour * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000 + milliseconds;
  if (sign)
    return {
      sinceMidnight,
      offset: (sign === "-" ? -60_000 : 60_000) * (Number(zoneHours) * 60 + Number(zoneMinutes)),
    };
  if (!zone) return { sinceMidnight };
  const ahead = ZONE_NAMES[zone.toUpperCase()];
  return ahead === undefined ? undefined : { sinceMidnight, offset: ahead * 3_600_000 };
}

/** A plain day is given as its midnight in UTC. */
export function parseDay(text: string): number | NumericDay | undefined {
  const compact = /^(\d{4})(\d\d)(\d\d)[T\s]*$/.exec(text);
  if (compact) return toDay(Number(compact[1]), Number(compact[2]), Number(compact[3]));

  let month: number | undefined;
  const numbers: string[] = [];
  for (const [token, numbered] of text.normalize("NFKC").matchAll(/(\d{1,2})[月월]|\d+|[\p{L}\p{M}]+/gu)) {
    if (numbered) month = Number(numbered);
    else if (/\d/.test(token)) numbers.push(token);
    // Weekdays and words such as "de" are passed over. A weekday comes first, so Spanish "mar" does no harm.
    else if (token.length > 1) month = monthOf(token) ?? month;
  }
  const [first, second, third] = numbers.map(Number) as [number, number, number];
  const yearFirst = numbers[0]?.length === 4 || /^\s*\d+\s*[年년]/.test(text);
  if (month !== undefined) {
    if (numbers.length !== 2) return undefined;
    return yearFirst ? toDay(first, month, second) : toDay(second, month, first);
  }
  if (numbers.length !== 3) return undefined;
  return yearFirst ? toDay(first, second, third) : { numbers: [first, second, third], dotted: /\d\.\s?\d/.test(text) };
}

/** Undefined for a day that the calendar lacks, or a year that no tracker means. */
export function toDay(year: number, month: number, day: number): number | undefined {
  const fullYear = year < 100 ? year + (year < 70 ? 2000 : 1900) : year;
  const date = new Date(Date.UTC(fullYear, month - 1, day));
  const exists = date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return exists && fullYear >= 1900 && fullYear <= 9999 ? date.getTime() : undefined;
}

const usualMonths = new Map(MONTHS.flatMap((names, index) => wordsOf(names).map((name) => [name, index + 1])));
let otherMonths: Map<string, number> | undefined;

function monthOf(word: string): number | undefined {
  const name = fold(word);
  if (usualMonths.has(name) || /^(mon|tue|wed|thu|fri|sat|sun|at|st|nd|rd|th)$/.test(name))
    return usualMonths.get(name);
  otherMonths ??= loadMonths();
  return otherMonths.get(name);
}

function loadMonths(): Map<string, number> {
  const months = new Map<string, number>();
  for (const language of MONTH_LANGUAGES.toReversed()) {
    // A month is often declined when it follows a day.
    for (const options of (["short", "long"] as const).flatMap((month) => [
      { month },
      { month, day: "numeric" as const },
    ])) {
      const format = new Intl.DateTimeFormat(language, { ...options, timeZone: "UTC" });
      for (let month = 1; month <= 12; month++) {
        const parts = format.formatToParts(Date.UTC(2001, month - 1, 15));
        months.set(fold(parts.find(({ type }) => type === "month")?.value ?? ""), month);
      }
    }
  }
  return months;
}
