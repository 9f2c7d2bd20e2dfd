import { Info, type Zone } from "luxon";
import { SkillError } from "../../core/errors.js";
import { DAY_MS } from "./date-text.js";
import { remembering } from "./words.js";

const WEEK_MS = 7 * DAY_MS;

function zoneOf(name: string): Zone {
  const zone = Info.normalizeZone(name);
  if (zone.isValid) return zone;
  throw new SkillError("invalid_input", `\`timezone\` is "${name}", but must be a zone such as UTC or Asia/Shanghai.`);
}

/** Turns a zone's wall-clock times into instants. One that happened twice is its first; a skipped one moves forward. */
export function clockIn(name: string): (local: number) => number {
  const zone = zoneOf(name);
  // Asking a zone is slow, so it is asked once a week, and then only to find the minute of a change.
  const ask = remembering((time: number) => zone.offset(time) * 60_000);
  const weekAt = remembering((week: number) => {
    let [early, late] = [week * WEEK_MS, (week + 1) * WEEK_MS];
    const [before, after] = [ask(early), ask(late)];
    while (before !== after && late - early > 60_000) {
      const middle = Math.floor((early + late) / 120_000) * 60_000;
      if (ask(middle) === before) early = middle;
      else late = middle;
    }
    return { before, after, change: late };
  });
  const offsetAt = (time: number): number => {
    const { before, after, change } = weekAt(Math.floor(time / WEEK_MS));
    return time < change ? before : after;
  };
  return (local) => {
    const before = offsetAt(local - DAY_MS);
    const after = offsetAt(local + DAY_MS);
    const isAfter = before !== after && offsetAt(local - before) !== before && offsetAt(local - after) === after;
    return local - (isAfter ? after : before);
  };
}
