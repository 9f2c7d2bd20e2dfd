import { clockIn } from "./clock.js";
import { inOrder } from "./date-order.js";
import { DAY_MS, type NumericDay, parseDay, parseTime, type TimeText, timeStart } from "./date-text.js";
import type { DateOrder } from "./task.js";
import { remembering } from "./words.js";

/** Day 25569 of a spreadsheet is 1970-01-01. */
const SPREADSHEET_EPOCH = 25_569;
/** ZenTao and the gh command write a missing date as a zero one. */
const ZERO_DATE = /^(0000-00-00|0001-01-01|0$)/;

const SECONDS = /:[0-5]\d(?:\.\d+)?(?![\d,秒])/y;

export const isZeroDate = (text: string): boolean => text[0] === "0" && ZERO_DATE.test(text);

/** Reads one source's dates. What cannot be read gives undefined. */
export class DateReader {
  /** For dates such as 03/04/2026. Until it is set, they read as day 0 and `isWaiting` turns true. */
  order: DateOrder | undefined;
  isWaiting = false;
  readonly #parseDay = remembering(parseDay);
  readonly #parseTime = remembering(parseTime);
  readonly #ordered = remembering((day: NumericDay) => inOrder(day, this.order as DateOrder));
  readonly #isoDay = remembering((day: number) => new Date(day).toISOString().slice(0, 10));
  readonly #clockIn = remembering(clockIn);
  readonly #clock: (local: number) => number;

  constructor(timezone: string, order: DateOrder | undefined) {
    this.#clock = clockIn(timezone);
    this.order = order;
  }

  /** Milliseconds since 1970. `zone` is for times that state none; a bare day begins in the source's zone. */
  instant(text: string, zone: string | undefined): number | undefined {
    const clock = zone ? this.#clockIn(zone) : this.#clock;
    const at = timeStart(text);
    if (at === text.length) {
      if (/^\d{10}(\d{3})?$/.test(text)) return Number(text.padEnd(13, "0"));
      const local = fromSerial(text) ?? this.#day(text);
      return local === undefined ? undefined : (local % DAY_MS ? clock : this.#clock)(local);
    }
    const day = this.#day(text.slice(0, at));
    const time = this.#time(text, at);
    if (day === undefined || !time) return undefined;
    const local = day + time.sinceMidnight;
    return time.offset === undefined ? clock(local) : local - time.offset;
  }

  /** The day as written, whatever time and zone follow it. */
  calendarDay(text: string): string | undefined {
    const day = /^\d{13}$/.test(text) ? Number(text) : (fromSerial(text) ?? this.#day(text.slice(0, timeStart(text))));
    return day === undefined ? undefined : this.#isoDay(day);
  }

  numericDay(text: string): NumericDay | undefined {
    const day = this.#parseDay(text.slice(0, timeStart(text)));
    return typeof day === "object" ? day : undefined;
  }

  /** Times to the second hardly recur, so their seconds are set aside and the rest is looked up. */
  #time(text: string, at: number): TimeText | undefined {
    SECONDS.lastIndex = at + 5;
    if (text[at + 2] !== ":" || !SECONDS.test(text)) return this.#parseTime(text.slice(at));
    const time = this.#parseTime(text.slice(at, at + 5) + text.slice(SECONDS.lastIndex));
    const milliseconds = Math.floor(Number(text.slice(at + 6, SECONDS.lastIndex)) * 1000 + 1e-6);
    return time && { sinceMidnight: time.sinceMidnight + milliseconds, offset: time.offset };
  }

  #day(text: string): number | undefined {
    const day = this.#parseDay(text);
    if (typeof day !== "object") return day;
    if (this.order) return this.#ordered(day);
    this.isWaiting = true;
    return 0;
  }
}

/** A spreadsheet's count of days, which is what a date becomes when its cell loses its format. */
function fromSerial(text: string): number | undefined {
  if (!/^[3-6]\d{4}([.,]\d+)?$/.test(text)) return undefined;
  return Math.round((Number(text.replace(",", ".")) - SPREADSHEET_EPOCH) * 86_400) * 1000;
}
