import type { Risk } from "skillwright";
import type { SourceNote } from "skillwright/connectors";

const SEVERITIES: Record<SourceNote["kind"], Risk["severity"] | undefined> = {
  partial: "high",
  unknown_status: "medium",
  repeated: "low",
  not_tasks: "low",
  other_sheets: "low",
  pull_requests: undefined,
};

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function describeNote({ kind, count, examples }: SourceNote): string {
  const list = examples.join(", ");
  const quoted = examples.map((example) => `"${example}"`).join(", ");
  switch (kind) {
    case "partial":
      return `The source holds ${counted(count, "record")} and seems to be only the first page of a longer list.`;
    case "unknown_status":
      return `Counted as open, because the status is not known: ${counted(count, "task")} (${quoted}).`;
    case "repeated":
      return `Each task counts once, by its latest row: ${counted(count, "repeat")} left out (${list}).`;
    case "not_tasks":
      return `Left out as a heading, total or remark: ${counted(count, "row")} (line ${list}).`;
    case "other_sheets":
      return `Not read: ${counted(count, "other sheet")} (${quoted}).`;
    case "pull_requests":
      return `Left out: ${counted(count, "pull request")}.`;
  }
}

const ADVICE: Partial<Record<SourceNote["kind"], string>> = {
  partial: " Export every page into one file.",
  unknown_status: ' Say what they mean with `statuses`, as in {"Live": "done"}.',
  other_sheets: " Choose one with `sheet`.",
};

export function risksOf(notes: readonly SourceNote[]): Risk[] {
  return notes.flatMap((note) => {
    const severity = SEVERITIES[note.kind];
    return severity
      ? [{ code: `source_${note.kind}`, severity, message: describeNote(note) + (ADVICE[note.kind] ?? "") }]
      : [];
  });
}
