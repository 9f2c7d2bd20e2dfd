import { Info, type Zone } from "luxon";
import { SkillError } from "../../core/errors.js";
import { DAY_MS, type DayText, parseDay, parseTime, timeStart, toDay } from "./date-text.js";
import type { DateOrder } from "./task.js";
import { remembering } from "./words.js";

/** Day 25569 of a spreadsheet is 1970-01-01. */
const SPREADSHEET_EPOCH = 25_569;
/** ZenTao and the gh command write a missing date as a zero one. */
const ZERO_DATE = /^(0000-00-00|0001-01-01|0$)/;
const ORDER_NAMES = { dmy: "day first", mdy: "month first", ymd: "year first" };

/** A date cell, with where it is for a message. */
export interface DateCell {
  text: string;
  place(): string;
}

export interface DateSource {
  timezone: string;
  dateOrder?: DateOrder;
  /** Whether 24/03/15 might start with its year, as in China, Japan and Korea. */
  mayLeadWithYear: boolean;
  /** Every date in the source. They are looked at only if one is ambiguous. */
  cells(): Iterable<DateCell>;
}

export const isZeroDate = (text: string): boolean => text[0] === "0" && ZERO_DATE.test(text);

export function zoneOf(name: string): Zone {
  const zone = Info.normalizeZone(name);
  if (zone.isValid) return zone;
  throw new SkillError("invalid_input", `\`timezone\` is "${name}", but must be a zone such as UTC or Asia/Shanghai.`);
}

/** Reads one source's dates. What cannot be read gives undefined. */
export class DateReader {
  /** The order that was needed for dates such as 03/04/2026, if any was. */
  order: DateOrder | undefined;
  readonly #source: DateSource;
  readonly #dayText = remembering(parseDay);
  readonly #time = remembering(parseTime);
  readonly #day = remembering((text: string) => this.#settle(this.#dayText(text)));
  readonly #isoDay = remembering((day: number) => new Date(day).toISOString().slice(0, 10));
  readonly #clock = remembering(clockIn);

  constructor(source: DateSource) {
    this.#source = source;
  }

  /** Milliseconds since 1970. `zone` is for times that state none; a bare day begins in the source's zone. */
  instant(text: string, zone = this.#source.timezone): number | undefined {
    const at = timeStart(text);
    if (at === text.length) {
      if (/^\d{10}(\d{3})?$/.test(text)) return Number(text.padEnd(13, "0"));
      const local = fromSerial(text) ?? this.#day(text);
      return local === undefined ? undefined : this.#clock(local % DAY_MS ? zone : this.#source.timezone)(local);
    }
    const day = this.#day(text.slice(0, at));
    const time = this.#time(text.slice(at));
    if (day === undefined || !time) return undefined;
    const local = day + time.sinceMidnight;
    return time.offset === undefined ? this.#clock(zone)(local) : local - time.offset;
  }

  /** The day as written, whatever time and zone follow it. */
  calendarDay(text: string): string | undefined {
    const day = /^\d{13}$/.test(text) ? Number(text) : (fromSerial(text) ?? this.#day(text.slice(0, timeStart(text))));
    return day === undefined ? undefined : this.#isoDay(day);
  }

  #settle(day: DayText | undefined): number | undefined {
    if (typeof day !== "object") return day;
    this.order ??= this.#source.dateOrder ?? this.#findOrder();
    return inOrder(day.numbers, this.order ?? "dmy");
  }

  #findOrder(): DateOrder {
    let possible: DateOrder[] = this.#source.mayLeadWithYear ? ["dmy", "mdy", "ymd"] : ["dmy", "mdy"];
    let decisive: DateCell | undefined;
    let allDotted = true;
    const doubtful = new Map<DayText, DateCell>();
    for (const cell of this.#source.cells()) {
      const day = this.#dayText(cell.text.slice(0, timeStart(cell.text)));
      if (typeof day !== "object" || doubtful.has(day)) continue;
      doubtful.set(day, cell);
      allDotted &&= day.dotted;
      const fitting = possible.filter((order) => inOrder(day.numbers, order) !== undefined);
      if (fitting.length > 0 && fitting.length < possible.length) [possible, decisive] = [fitting, cell];
      if (fitting.length === 0 && decisive && (inOrder(day.numbers, "dmy") ?? inOrder(day.numbers, "mdy"))) {
        const clash = `${decisive.place()} has "${decisive.text}", but ${cell.place()} has "${cell.text}"`;
        throw new SkillError("unreadable_tasks", `No one \`dateOrder\` fits: ${clash}. Write the dates one way.`);
      }
    }
    // Nobody writes month.day.year with dots.
    if (allDotted && possible.includes("dmy") && !possible.includes("ymd")) return "dmy";
    for (const [day, cell] of doubtful) {
      const readings = new Set(possible.map((order) => typeof day === "object" && inOrder(day.numbers, order)));
      if (readings.size === 1) continue;
      const choices = possible.map((order) => `"${order}" (${ORDER_NAMES[order]})`).join(" or ");
      const problem = `${cell.place()}: "${cell.text}" can be read in more than one way, and no other date settles it`;
      throw new SkillError("unreadable_tasks", `${problem}. Set \`dateOrder\` to ${choices}.`);
    }
    return possible[0] as DateOrder;
  }
}

function inOrder([first, second, third]: [number, number, number], order: DateOrder): number | undefined {
  if (order === "ymd") return toDay(first, second, third);
  return order === "dmy" ? toDay(third, second, first) : toDay(third, first, second);
}

/** A spreadsheet's count of days, which is what a date becomes when its cell loses its format. */
function fromSerial(text: string): number | undefined {
  if (!/^[3-6]\d{4}([.,]\d+)?$/.test(text)) return undefined;
  return Math.round((Number(text.replace(",", ".")) - SPREADSHEET_EPOCH) * 86_400) * 1000;
}

/** Turns a wall-clock time into an instant. Asking a zone is slow, so it is asked about each time only near a change. */
function clockIn(name: string): (local: number) => number {
  const zone = zoneOf(name);
  const offsetAt = (time: number): number => zone.offset(time) * 60_000;
  const offsetOn = remembering((day: number) => offsetAt(day * DAY_MS));
  return (local) => {
    const day = Math.floor(local / DAY_MS);
    const before = offsetOn(day - 1);
    const after = offsetOn(day + 2);
    if (before === after) return local - before;
    // A time that happened twice is its first; one that was skipped moves forward.
    return offsetAt(local - before) !== before && offsetAt(local - after) === after ? local - after : local - before;
  };
}
