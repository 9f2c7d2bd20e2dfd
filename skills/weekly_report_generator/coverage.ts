import { type Risk, SkillError } from "skillwright";
import { isOpen, type TaskSet } from "skillwright/connectors";
import { DAY_MS, dayOf, type Period } from "./period.js";
import { WORDS } from "./words.js";

/** A weekend, and the Friday before it, can pass with no change to any task. */
const QUIET_MS = 3 * DAY_MS;

/** A way in which the data doesn't tell the whole story of the week. */
export interface Gap {
  code:
    | "stale_data"
    | "week_before_data"
    | "week_unfinished"
    | "undated_completions"
    | "undated_creations"
    | "later_statuses";
  /** "none" is a remark in the report, and no risk. */
  severity: Risk["severity"] | "none";
  count?: number;
  day?: string;
}

export interface Coverage {
  /** Whether the source can say when tasks were created, and completed. If not, 0 would be a false figure. */
  knowsCreated: boolean;
  knowsCompleted: boolean;
  /** Whether the data reaches into the week at all. */
  touchesWeek: boolean;
  gaps: Gap[];
}

/** Finds what the source's dates can't show, and refuses a source from which no week can be told. */
export function coverageOf({ tasks, source }: TaskSet, period: Period): Coverage {
  if (tasks.length === 0) {
    throw new SkillError(
      "no_tasks",
      `There are no tasks in ${source.name}. Check the export's filter and its access rights.`,
    );
  }
  let [earliest, latest, noCreated, done, doneUndated, finished] = [Infinity, -Infinity, 0, 0, 0, 0];
  for (const task of tasks) {
    earliest = Math.min(earliest, task.created ?? task.finished ?? Infinity);
    latest = Math.max(latest, task.created ?? latest, task.updated ?? latest, task.finished ?? latest);
    if (task.created === undefined) noCreated++;
    if (!isOpen(task) && task.finished !== undefined) finished++;
    if (task.state === "done") done++;
    if (task.state === "done" && task.finished === undefined) doneUndated++;
  }
  if (noCreated === tasks.length && finished === 0) {
    const advice =
      'Export the created and resolved dates too, or name them with `columns`, as in {"created": "Logged"}.';
    const problem = `No task in ${source.name} has a creation or completion date, so no week can be reported`;
    throw new SkillError("no_dates", `${problem}. ${advice}`);
  }

  const knowsCreated = noCreated < tasks.length;
  const knowsCompleted = done === 0 || doneUndated < done;
  const day = (time: number): string => dayOf(time, period.timezone);
  const gaps: Gap[] = [];
  if (period.asOf < period.end) gaps.push({ code: "week_unfinished", severity: "medium" });
  if (!source.live && latest < period.asOf && day(latest) < day(period.asOf - 1)) {
    const severity = latest < period.start ? "high" : latest < period.asOf - QUIET_MS ? "medium" : "low";
    gaps.push({ code: "stale_data", severity, day: day(latest) });
  }
  if (earliest >= period.end) gaps.push({ code: "week_before_data", severity: "high", day: day(earliest) });
  else if (latest > period.end + QUIET_MS) gaps.push({ code: "later_statuses", severity: "none", day: day(latest) });
  if (doneUndated > 0)
    gaps.push({ code: "undated_completions", severity: knowsCompleted ? "low" : "high", count: doneUndated });
  if (noCreated > 0)
    gaps.push({ code: "undated_creations", severity: knowsCreated ? "low" : "high", count: noCreated });
  return {
    knowsCreated,
    knowsCompleted,
    touchesWeek: (source.live || latest >= period.start) && earliest < period.end,
    gaps,
  };
}

const ADVICE: Partial<Record<Gap["code"], (gap: Gap) => string>> = {
  stale_data: ({ day }) => ` Export it again, or set \`week\` to ${day} for the week of that change.`,
  week_before_data: ({ day }) => ` Set \`week\` to ${day} or later.`,
  undated_completions: () => ' To date them by another column, set `columns`, as in {"finished": "Updated"}.',
};

export function risksOf({ gaps }: Coverage): Risk[] {
  return gaps.flatMap((gap) => {
    const { code, severity } = gap;
    return severity === "none"
      ? []
      : [{ code, severity, message: WORDS.en.gaps[code](gap) + (ADVICE[code]?.(gap) ?? "") }];
  });
}
