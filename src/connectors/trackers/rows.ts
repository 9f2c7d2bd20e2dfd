import { SkillError } from "../../core/errors.js";
import { placeOf, type Row, type TableHead } from "../tables/index.js";
import { type Columns, ZONE_IN_HEADER } from "./columns.js";
import { type DateCell, DateReader, isZeroDate } from "./dates.js";
import { isBlockedLabel, isFlag, priorityOf, priorityOfLabel, type StateEvidence, stateRule } from "./states.js";
import type { DateOrder, Field, StatusMapping, TaskOptions, TaskRecord } from "./task.js";
import { NOBODY, NOTHING } from "./vocabulary/headers.js";
import { remembering } from "./words.js";

const DATE_FIELDS = ["created", "updated", "finished", "cancelled", "categoryChanged", "due"] as const;
const LONGEST_DATE = 100;

const markersOf = (list: string): Set<string> => new Set(list.split(",").map((word) => word.trim().toLowerCase()));
const nothing = markersOf(NOTHING);
const nobody = markersOf(NOBODY);

const isEmpty = (cell: string): boolean => cell === "" || (cell.length < 10 && nothing.has(cell.toLowerCase()));
/** ZenTao adds its own code to a value, as in "已完成(#done)". */
const withoutCode = (cell: string): string => cell.replace(/\(#\w*\)$/, "");

/** Turns the rows of one table into tasks. */
export class RowReader {
  readonly #head: TableHead;
  readonly #at: Columns["at"];
  readonly #options: TaskOptions;
  readonly #dates: DateReader;
  readonly #zones: (string | undefined)[];
  readonly #rule: ReturnType<typeof stateRule>;
  readonly #rulings = new Map<string, StatusMapping>();
  readonly #priority = remembering((cell: string) => priorityOf(withoutCode(cell)));
  readonly #people: ((cell: string) => string)[];
  readonly #flag = remembering(isFlag);
  readonly #labels = remembering((cell: string) => {
    const names = [...new Set(cell.split(/[,;]/).map((name) => name.trim()))].filter((name) => !isEmpty(name));
    return { names, blocked: names.some(isBlockedLabel), priority: names.map(priorityOfLabel).find(Boolean) };
  });

  /** The cells of `rows` are already trimmed. */
  constructor(head: TableHead, columns: Columns, rows: readonly Row[], options: TaskOptions & { timezone: string }) {
    this.#head = head;
    this.#at = columns.at;
    this.#options = options;
    this.#rule = stateRule(options, columns.dialect);
    this.#zones = head.header.map((name) => ZONE_IN_HEADER.exec(name)?.[1]?.replace(/GMT/i, "UTC"));
    // Elsewhere a comma can be part of a name, as in "Family, Given".
    const between = (name: string): RegExp => (/^assignees/i.test(name) ? /[;,]/ : /;/);
    this.#people = head.header.map((name) => remembering((cell: string) => peopleIn(cell, between(name))));
    this.#dates = new DateReader({
      timezone: options.timezone,
      dateOrder: options.dateOrder,
      mayLeadWithYear: /[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}]/u.test(head.header.join()),
      cells: () => this.#dateCells(rows),
    });
  }

  get dateOrder(): DateOrder | undefined {
    return this.#dates.order;
  }

  /** The task, and the ruling on its status. Rows that were ruled on alike share one ruling. */
  read(row: Row): [TaskRecord, StatusMapping] {
    const at = this.#at;
    const { cells } = row;
    const labels = this.#labels(
      at.labels.length === 1 ? first(cells, at.labels) : at.labels.map((column) => cells[column]).join(),
    );
    const ruling = this.#ruling(cells, labels.blocked);
    const { status, state } = ruling;
    const task: TaskRecord = {
      id: first(cells, at.id) || `row-${row.line}`,
      title: first(cells, at.title),
      status,
      state,
    };

    // An absent field is left out, since `undefined` is not JSON.
    let assignee = "";
    for (const column of at.assignee) assignee ||= this.#people[column]?.(cells[column] as string) ?? "";
    if (assignee) task.assignee = assignee;
    const priority = this.#priority(first(cells, at.priority)) ?? labels.priority;
    if (priority) task.priority = priority;
    const type = first(cells, at.type);
    if (type) task.type = type;
    if (labels.names.length > 0) task.labels = [...labels.names];
    const url = linkOf(first(cells, at.url), task.id, this.#options.link);
    if (url) task.url = url;

    const created = this.#instant(row, "created");
    if (created !== undefined) task.created = created;
    const updated = this.#instant(row, "updated");
    if (updated !== undefined) task.updated = updated;
    if (state === "done" || state === "cancelled") {
      const cancelled = state === "cancelled" ? this.#instant(row, "cancelled") : undefined;
      const finished = cancelled ?? this.#instant(row, "finished") ?? this.#instant(row, "categoryChanged");
      if (finished !== undefined) task.finished = finished;
    }
    const due = dateColumn(cells, at.due);
    if (due !== undefined)
      task.due = this.#dates.calendarDay(this.#dateText(row, "due", due)) ?? this.#refuse(row, "due", due);

    const description = first(cells, at.description);
    if (description) task.description = description;
    return [task, ruling];
  }

  #ruling(cells: string[], hasBlockedLabel: boolean): StatusMapping {
    const at = this.#at;
    const category = first(cells, at.category);
    const status = first(cells, at.status) || category;
    const resolution = first(cells, at.resolution);
    const flagged = hasBlockedLabel || this.#flag(first(cells, at.flagged));
    let dated: StateEvidence["dated"] = "";
    if (dateColumn(cells, at.cancelled) !== undefined) dated = "cancelled";
    else if (dateColumn(cells, at.finished) !== undefined) dated = "finished";
    else if (dateColumn(cells, at.started) !== undefined) dated = "started";

    const key = `${status}\0${category}\0${resolution}\0${flagged}${dated}`;
    let ruling = this.#rulings.get(key);
    if (!ruling) {
      const evidence = { status: withoutCode(status), category, resolution: withoutCode(resolution), flagged, dated };
      ruling = { status: evidence.status, ...this.#rule(evidence), count: 0 };
      this.#rulings.set(key, ruling);
    }
    return ruling;
  }

  #instant(row: Row, field: Field): number | undefined {
    const column = dateColumn(row.cells, this.#at[field]);
    if (column === undefined) return undefined;
    return (
      this.#dates.instant(this.#dateText(row, field, column), this.#zones[column]) ?? this.#refuse(row, field, column)
    );
  }

  #dateText(row: Row, field: Field, column: number): string {
    const text = row.cells[column] as string;
    return text.length > LONGEST_DATE ? this.#refuse(row, field, column) : text;
  }

  *#dateCells(rows: readonly Row[]): Generator<DateCell> {
    const columns = DATE_FIELDS.flatMap((field) => this.#at[field]);
    for (const { line, cells } of rows) {
      for (const column of columns) {
        const text = cells[column];
        if (text && text.length <= LONGEST_DATE) yield { text, place: () => placeOf(this.#head, line) };
      }
    }
  }

  #refuse({ line, cells }: Row, field: Field, column: number): never {
    const { dateOrder } = this.#options;
    const problem = `"${cells[column]?.slice(0, 60)}" in the column "${this.#head.header[column]}" is not a date`;
    const advice = `Write it like 2026-03-06 14:30, or set \`columns.${field}\` to another column or to null.`;
    const order = dateOrder ? ` with \`dateOrder\` "${dateOrder}"` : "";
    throw new SkillError("unreadable_tasks", `${placeOf(this.#head, line)}: ${problem}${order}. ${advice}`);
  }
}

function first(cells: readonly string[], columns: readonly number[]): string {
  for (const column of columns) if (cells[column]) return cells[column];
  return "";
}

function dateColumn(cells: readonly string[], columns: readonly number[]): number | undefined {
  for (const column of columns) {
    const cell = cells[column] as string;
    if (!isEmpty(cell) && !isZeroDate(cell)) return column;
  }
  return undefined;
}

/** Azure DevOps writes "Name <address>", and TAPD ends each name with a semicolon. */
function peopleIn(cell: string, between: RegExp): string {
  return cell
    .split(between)
    .map((name) => withoutCode(name.replace(/(?<=\S) ?<[^<>]*[@\\][^<>]*>$/, "")).trim())
    .filter((name) => name && !nobody.has(name.toLowerCase()))
    .join("; ");
}

function linkOf(cell: string, id: string, pattern: string | undefined): string | undefined {
  // Jira's API gives only its own address for an issue.
  const own = cell.replace(/\/rest\/(api|agile)\/[\w.]+\/issue\/\d+$/, () => `/browse/${encodeURIComponent(id)}`);
  const link = /^https?:\/\/\S+$/i.test(own) ? own : pattern?.replaceAll("{id}", encodeURIComponent(id));
  return link && /^https?:\/\//i.test(link) ? link : undefined;
}
