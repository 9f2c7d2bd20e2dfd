import { SkillError } from "../../core/errors.js";
import { type NumericDay, toDay } from "./date-text.js";
import type { DateOrder } from "./task.js";

const ORDER_NAMES = { dmy: "day first", mdy: "month first", ymd: "year first" };

export function inOrder({ numbers: [first, second, third] }: NumericDay, order: DateOrder): number | undefined {
  if (order === "ymd") return toDay(first, second, third);
  return order === "dmy" ? toDay(third, second, first) : toDay(third, first, second);
}

/** Works out what 03/04/2026 means from the other dates of its source, or says that they don't tell. */
export class OrderFinder {
  #possible: DateOrder[];
  /** Each day seen so far, with where it first stood. */
  readonly #seen = new Map<NumericDay, () => string>();

  /** In China, Japan and Korea, 24/03/15 may start with its year. */
  constructor(mayLeadWithYear: boolean) {
    this.#possible = mayLeadWithYear ? ["dmy", "mdy", "ymd"] : ["dmy", "mdy"];
  }

  /** Gives the order as soon as only one fits. */
  consider(day: NumericDay, describe: () => string): DateOrder | undefined {
    if (!this.#seen.has(day)) {
      this.#seen.set(day, describe);
      const fitting = this.#possible.filter((order) => inOrder(day, order) !== undefined);
      if (fitting.length > 0) this.#possible = fitting;
    }
    return this.#possible.length === 1 ? this.#possible[0] : undefined;
  }

  /** Once every date has been considered. */
  conclude(): DateOrder {
    const possible = this.#possible;
    // Nobody writes month.day.year with dots.
    if (!possible.includes("ymd") && [...this.#seen.keys()].every(({ dotted }) => dotted)) return "dmy";
    for (const [day, describe] of this.#seen) {
      if (new Set(possible.map((order) => inOrder(day, order))).size === 1) continue;
      const choices = possible.map((order) => `"${order}" (${ORDER_NAMES[order]})`).join(" or ");
      const problem = `${describe()} can be read in more than one way, and no other date settles it`;
      throw new SkillError("unreadable_tasks", `${problem}. Set \`dateOrder\` to ${choices}.`);
    }
    return possible[0] as DateOrder;
  }
}
