import type { Risk } from "skillwright";
import type { AssignmentResult } from "skillwright/connectors";
import type { Plan } from "./dispatch.js";
import type { Output } from "./schemas.js";

const MOST_LISTED = 50;

function listed(items: string[], separator: string, most: number): string {
  return [...items.slice(0, most), ...(items.length > most ? [`and ${items.length - most} more`] : [])].join(separator);
}

export function approvalQuestion({ assignments }: Plan): string {
  const lines = assignments.map(
    ({ order, title, person }) => `${order} ${title.replace(/\s+/g, " ").slice(0, 80)} → ${person}`,
  );
  return `Write these assignments (${lines.length}) to the tracker?\n${listed(lines, "\n", MOST_LISTED)}`;
}

/** The plan, corrected by what the tracker showed after writing. `written` is null if nothing was to be written. */
export function outcomeOf(
  { strangers, people, unassigned, ...plan }: Plan,
  written: AssignmentResult[] | null,
): { artifacts: Output; risks: Risk[] } {
  const results = new Map(written?.map((result) => [result.id, result]));
  const assignments: Output["assignments"] = [];
  for (const assignment of plan.assignments) {
    const result = results.get(assignment.order);
    if (!result || result.status === "assigned") {
      assignments.push(result ? { ...assignment, status: "assigned" } : assignment);
      continue;
    }
    const { person, status: _, ...order } = assignment;
    unassigned.push({
      ...order,
      cause: result.status,
      reason: `Not assigned to ${person}: ${result.problem ?? result.status}`,
    });
    const load = people.find(({ name }) => name === person);
    if (load) load.added--;
  }

  const risks: Risk[] = [];
  if (unassigned.length > 0) {
    const message = `Left unassigned (${unassigned.length}): ${listed(
      unassigned.map(({ order, reason }) => `${order}: ${reason}`),
      " ",
      5,
    )}`;
    risks.push({
      code: "orders_unassigned",
      severity: unassigned.some(({ urgency }) => urgency === "urgent") ? "high" : "medium",
      message,
    });
  }
  if (strangers.length > 0) {
    const message = `Open orders are held by ${listed(strangers, ", ", 10)}, who are not among the people. If one is, under another name, add it to their aliases so that the work counts.`;
    risks.push({ code: "unknown_assignees", severity: "low", message });
  }
  const summary = `${assignments.length} ${written ? "assigned" : "proposed"}, ${unassigned.length} left unassigned.`;
  return { artifacts: { summary, assignments, unassigned, people, applied: written !== null }, risks };
}
