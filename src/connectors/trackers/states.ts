import type { Columns } from "./columns.js";
import type { Priority, State, StatusMapping, TaskOptions } from "./task.js";
import type { Dialect } from "./vocabulary/headers.js";
import {
  CANCELLING_RESOLUTIONS,
  JUST_OPEN,
  PRIORITY_WORDS,
  RAISED_FLAGS,
  SHELVING_RESOLUTIONS,
  STATUS_HINTS,
  STATUSES,
} from "./vocabulary/statuses.js";
import { fold, lookupIn } from "./words.js";

const stateOfWord = lookupIn<State>(STATUSES);
const priorityOfWord = lookupIn<Priority>(PRIORITY_WORDS);
const isJustOpen = lookupIn({ yes: JUST_OPEN });
const isCancelling = lookupIn({ yes: CANCELLING_RESOLUTIONS });
const isShelving = lookupIn({ yes: SHELVING_RESOLUTIONS });
const isRaised = lookupIn({ yes: RAISED_FLAGS });

/** Splits "Closed - Won't Fix", "2 - High" or "status::blocked". */
const partsOf = (text: string): string[] =>
  text.split(/\s[-–]\s|[/:|()（）]|(?<=^\s*\w?\d+)[.\-\s]/).filter((part) => part.trim());

/** Everything in a row that bears on its state. */
export interface StateEvidence {
  status: string;
  category: string;
  resolution: string;
  flagged: boolean;
  /** The furthest of these dates that the row has. */
  dated: "cancelled" | "finished" | "started" | undefined;
}

export type Ruling = Pick<StatusMapping, "state" | "by">;

/** No one column says "done". The order here is the rule. */
export function stateRule(
  { statuses = {} }: TaskOptions,
  dialect: Columns["dialect"],
): (evidence: StateEvidence) => Ruling {
  const chosen = new Map(Object.entries(statuses).map(([status, state]) => [fold(status), state]));
  const ownWord = lookupIn<State>(dialect.statuses ?? {});
  return (evidence) => {
    const state = chosen.get(fold(evidence.status));
    if (state) return { state, by: "option" };
    const said = ownWord(evidence.status) ?? stateOfStatus(evidence.status);
    const ruling = fromTracker(said, evidence, dialect.datesDecide);
    if (ruling.state === "done" && isShelving(evidence.resolution)) return { state: "cancelled", by: "resolution" };
    const canBeBlocked = ruling.state === "todo" || ruling.state === "in_progress" || ruling.state === "unknown";
    return evidence.flagged && canBeBlocked ? { state: "blocked", by: "flag" } : ruling;
  };
}

function fromTracker(
  said: State | undefined,
  { category, resolution, dated }: StateEvidence,
  datesDecide: Dialect["datesDecide"],
): Ruling {
  if (said === "cancelled") return { state: said, by: "word" };
  if (stateOfStatus(resolution) === "cancelled" || isCancelling(resolution))
    return { state: "cancelled", by: "resolution" };

  const whileOpen = (state: State, by: Ruling["by"]): Ruling =>
    said && said !== "done" ? { state: said, by: "word" } : { state, by };
  const grouped = stateOfWord(category);
  if (grouped === "done" || grouped === "cancelled") return { state: grouped, by: "category" };
  if (grouped)
    return said === "blocked" || isJustOpen(category)
      ? whileOpen(grouped, "category")
      : { state: grouped, by: "category" };

  if (datesDecide) {
    if (dated === "cancelled" || dated === "finished")
      return { state: dated === "finished" ? "done" : dated, by: "date" };
    if (datesDecide === "both" || !said) return whileOpen(dated === "started" || said ? "in_progress" : "todo", "date");
  }
  return said ? { state: said, by: "word" } : { state: "unknown", by: "nothing" };
}

function stateOfStatus(status: string): State | undefined {
  const whole = stateOfWord(status);
  if (whole) return whole;
  const parts = partsOf(status.slice(0, 200))
    .filter((part) => /\p{L}/u.test(part))
    .map(stateOfWord);
  // "Done/Cancelled" could be either, but "Closed - Duplicate" could not.
  if (parts.at(-1) === "cancelled" && !status.includes("/")) return "cancelled";
  if (parts.includes("blocked")) return "blocked";
  if (parts[0] && parts.every((part) => part === parts[0])) return parts[0];
  return STATUS_HINTS.find(([, hint]) => hint.test(status))?.[0];
}

export const isFlag = (cell: string): boolean => isRaised(cell) !== undefined;

export const isBlockedLabel = (label: string): boolean =>
  partsOf(label).some((part) => stateOfWord(part) === "blocked");

export function priorityOf(cell: string): Priority | undefined {
  // In "1 - High" the word is surer than the number.
  return priorityOfWord(cell) ?? partsOf(cell.slice(0, 200)).map(priorityOfWord).findLast(Boolean);
}

/** GitHub and GitLab have no priority field, so teams use labels such as "P0" and "priority: high". */
export function priorityOfLabel(label: string): Priority | undefined {
  const named = label.replace(/priority|prio\b|优先级/i, "");
  if (named !== label) return priorityOf(named.replace(/^\W+/, ""));
  return /^(p\d|urgent|critical|blocker|紧急)$/i.test(label) ? priorityOfWord(label) : undefined;
}
