export const STATES = ["todo", "in_progress", "blocked", "done", "cancelled", "unknown"] as const;
export type State = (typeof STATES)[number];

export type Priority = "urgent" | "high" | "medium" | "low";

/** A task from any tracker, as plain JSON. What the source doesn't say is left out. */
export interface TaskRecord {
  id: string;
  title: string;
  /** In the tracker's own words. */
  status: string;
  state: State;
  /** Several are joined by "; ". */
  assignee?: string;
  priority?: Priority;
  type?: string;
  labels?: string[];
  /** Always http or https. */
  url?: string;
  /** In milliseconds since 1970, as are `updated` and `finished`. */
  created?: number;
  updated?: number;
  /** When it was done or cancelled. An open task has none. */
  finished?: number;
  /** A calendar day, such as "2026-03-06", in no zone. */
  due?: string;
  /** Only when `descriptions` was asked for. */
  description?: string;
}

/** What a column can hold. An earlier field has the first claim on a column. */
export const FIELDS = [
  "id",
  "title",
  "status",
  "category",
  "resolution",
  "assignee",
  "priority",
  "type",
  "labels",
  "flagged",
  "url",
  "created",
  "updated",
  "started",
  "finished",
  "cancelled",
  "categoryChanged",
  "due",
  "description",
] as const;
export type Field = (typeof FIELDS)[number];

export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export interface TaskOptions {
  /** The zone of times that state none. Default: this machine's. */
  timezone?: string;
  /** The column for a field, where the vocabulary lacks it or is wrong. `null` ignores the field. */
  columns?: Partial<Record<Field, string | null>>;
  /** The state that a status means. It goes before every other rule. */
  statuses?: Record<string, State>;
  /** How to read 03/04/2026, when no date in the source settles it. */
  dateOrder?: DateOrder;
  /** A link for tasks that have none, such as "https://example.atlassian.net/browse/{id}". */
  link?: string;
  descriptions?: boolean;
  /** Only open tasks are wanted, so a list with no status is taken for open work. */
  openOnly?: boolean;
}

export interface StatusMapping {
  status: string;
  state: State;
  /** What decided it: the `statuses` option, the resolution, the tracker's category or dates, or the word itself. */
  by: "option" | "resolution" | "category" | "date" | "flag" | "word" | "nothing";
  count: number;
}

/** How a source was understood. */
export interface TaskMapping {
  /** The columns read for each field. Of several, a row's first that isn't empty counts. */
  columns: Partial<Record<Field, string[]>>;
  statuses: StatusMapping[];
  /** Present when the dates needed one. */
  dateOrder?: DateOrder;
}

/** Something about a source that its reader should know. */
export interface SourceNote {
  kind: "unknown_status" | "repeated" | "not_tasks" | "pull_requests" | "partial" | "other_sheets";
  count: number;
  /** The first few statuses, ids, lines or sheets concerned. */
  examples: string[];
}

export interface TaskSet {
  tasks: TaskRecord[];
  /** `live` means that it was fetched just now, so it can't be stale. */
  source: { name: string; timezone: string; encoding?: string; sheet?: string; live?: true };
  mapping: TaskMapping;
  notes: SourceNote[];
}

export const isOpen = ({ state }: Pick<TaskRecord, "state">): boolean => state !== "done" && state !== "cancelled";

export const MAX_TASKS = 500_000;
