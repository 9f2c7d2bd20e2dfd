import type { TaskRecord } from "skillwright/connectors";
import { DAY_MS, dayOf, daysBetween, type Period } from "./period.js";

export const REASONS = ["blocked", "overdue", "urgentUnassigned", "stale"] as const;
export type Reason = (typeof REASONS)[number];

export const SEVERITIES = ["high", "medium", "low"] as const;
export type Severity = (typeof SEVERITIES)[number];

export type Verdict = "on_track" | "at_risk" | "off_track" | "no_data";

const PRIORITY_RANK = { urgent: 0, high: 1, medium: 2, low: 3 };

/** An open task that needs somebody's attention. The counts of days are whole, and null where they don't apply. */
export interface Exception {
  task: TaskRecord;
  reasons: Reason[];
  /** By rule. The model may grade it otherwise. */
  severity: Severity;
  ageDays: number | null;
  overdueDays: number | null;
  idleDays: number | null;
}

export const priorityRank = ({ priority = "medium" }: TaskRecord): number => PRIORITY_RANK[priority];

/** The exceptions among open tasks, the worst first. */
export function findExceptions(open: readonly TaskRecord[], period: Period, staleDays: number): Exception[] {
  const today = dayOf(period.asOf, period.timezone);
  const daysSince = (time: number | undefined): number | null =>
    time === undefined ? null : Math.max(0, Math.floor((period.asOf - time) / DAY_MS));

  // Tasks of one severity, priority and number of reasons share a group, which leaves less to compare.
  const groups: Exception[][] = [];
  for (const task of open) {
    const overdueDays = task.due !== undefined && task.due < today ? daysBetween(task.due, today) : null;
    const idleDays = daysSince(task.updated);
    const reasons: Reason[] = [];
    if (task.state === "blocked") reasons.push("blocked");
    if (overdueDays !== null) reasons.push("overdue");
    if (task.priority === "urgent" && !task.assignee) reasons.push("urgentUnassigned");
    // A backlog item that nobody has touched is no news.
    if (task.state === "in_progress" && (idleDays ?? 0) >= staleDays) reasons.push("stale");
    if (reasons.length === 0) continue;
    const severity = reasons[0] === "stale" ? "low" : priorityRank(task) <= PRIORITY_RANK.high ? "high" : "medium";
    const rank = SEVERITIES.indexOf(severity) * 16 + priorityRank(task) * 4 + (4 - reasons.length);
    groups[rank] ??= [];
    groups[rank].push({ task, reasons, severity, ageDays: daysSince(task.created), overdueDays, idleDays });
  }
  return groups.flatMap((group) =>
    group.sort((a, b) => (b.overdueDays ?? 0) - (a.overdueDays ?? 0) || (b.idleDays ?? 0) - (a.idleDays ?? 0)),
  );
}

export function verdictOf(exceptions: readonly Exception[], openTasks: number): Verdict {
  const pressing = exceptions.filter(({ severity }) => severity !== "low").length;
  if (pressing >= 5 && pressing >= openTasks / 3) return "off_track";
  const isAtRisk = exceptions[0]?.severity === "high" || (exceptions.length > 0 && exceptions.length >= openTasks / 10);
  return isAtRisk ? "at_risk" : "on_track";
}
