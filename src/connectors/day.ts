import { inOrder } from "./trackers/date-order.js";
import { parseDay, timeStart } from "./trackers/date-text.js";

/** A lone date in any usual spelling, as "2027-01-04". Undefined if it is no date, or could be either of two. */
export function readDay(text: string): string | undefined {
  const day = parseDay(text.slice(0, timeStart(text)));
  const readings =
    typeof day === "object" ? [inOrder(day, "dmy"), day.dotted ? undefined : inOrder(day, "mdy")] : [day];
  const [only, other] = new Set(readings.filter((reading) => reading !== undefined));
  return only === undefined || other !== undefined ? undefined : new Date(only).toISOString().slice(0, 10);
}
