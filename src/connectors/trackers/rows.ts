import { SkillError } from "../../core/errors.js";
import { placeOf, type Row, type TableHead } from "../tables/index.js";
import { type Columns, ZONE_IN_HEADER } from "./columns.js";
import { OrderFinder } from "./date-order.js";
import { DateReader, isZeroDate } from "./dates.js";
import { isBlockedLabel, isFlag, priorityOf, priorityOfLabel, stateRule } from "./states.js";
import type { DateOrder, Field, StatusMapping, TaskOptions, TaskRecord } from "./task.js";
import { NOBODY, NOTHING } from "./vocabulary/headers.js";
import { remembering } from "./words.js";

const DATE_FIELDS = ["created", "updated", "finished", "cancelled", "categoryChanged", "due"] as const;
const DATED = ["cancelled", "finished", "started"] as const;
const LONGEST_DATE = 100;

const markersOf = (list: string): Set<string> => new Set(list.split(",").map((word) => word.trim().toLowerCase()));
const nothing = markersOf(NOTHING);
const nobody = markersOf(NOBODY);

const isEmpty = (cell: string): boolean => cell === "" || (cell.length < 10 && nothing.has(cell.toLowerCase()));
/** ZenTao adds its own code to a value, as in "已完成(#done)". */
const withoutCode = (cell: string): string => cell.replace(/\(#\w*\)$/, "");

/** Turns the rows of one table into tasks. */
export class RowReader {
  readonly tasks: TaskRecord[] = [];
  /** For each task, the ruling on its status. Rows that were ruled on alike share one. */
  readonly rulings: StatusMapping[] = [];
  readonly #waiting: Row[] = [];
  readonly #finder: OrderFinder;
  readonly #dateColumns: number[];
  /** The columns of each of DATED, in a tracker whose dates decide a state. */
  readonly #deciding: number[][];
  readonly #head: TableHead;
  readonly #at: Columns["at"];
  readonly #options: TaskOptions;
  readonly #dates: DateReader;
  readonly #zones: (string | undefined)[];
  readonly #rule: ReturnType<typeof stateRule>;
  readonly #ruled = remembering((_status: string) => new Map<string, StatusMapping[]>());
  readonly #priority = remembering((cell: string) => priorityOf(withoutCode(cell)));
  readonly #people: ((cell: string) => string)[];
  /** Rows share one copy of a word that recurs. */
  readonly #shared = remembering((cell: string) => cell);
  readonly #flag = remembering(isFlag);
  readonly #labels = remembering((cell: string) => {
    const names = [...new Set(cell.split(/[,;]/).map((name) => name.trim()))].filter((name) => !isEmpty(name));
    return { names, blocked: names.some(isBlockedLabel), priority: names.map(priorityOfLabel).find(Boolean) };
  });

  constructor(head: TableHead, columns: Columns, options: TaskOptions & { timezone: string }) {
    this.#head = head;
    this.#at = columns.at;
    this.#options = options;
    this.#deciding = columns.dialect.datesDecide ? DATED.map((field) => columns.at[field]) : [];
    this.#dateColumns = DATE_FIELDS.flatMap((field) => columns.at[field]);
    this.#rule = stateRule(options, columns.dialect);
    this.#zones = head.header.map((name) => ZONE_IN_HEADER.exec(name)?.[1]?.replace(/GMT/i, "UTC"));
    const between = (name: string): RegExp =>
      columns.dialect.commasBetweenPeople || /^assignees/i.test(name) ? /[;,]/ : /;/;
    this.#people = head.header.map((name) => remembering((cell: string) => peopleIn(cell, between(name))));
    this.#dates = new DateReader(options.timezone, options.dateOrder);
    this.#finder = new OrderFinder(/[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}]/u.test(head.header.join()));
  }

  get dateOrder(): DateOrder | undefined {
    return this.#dates.order;
  }

  add(row: Row): void {
    const dates = this.#dates;
    if (!dates.isWaiting) this.#read(row);
    if (!dates.isWaiting) return;
    this.#waiting.push(row);
    for (const column of this.#dateColumns) {
      const text = row.cells[column]?.trim() as string;
      const day = text.length <= LONGEST_DATE && dates.numericDay(text);
      if (day) dates.order ??= this.#finder.consider(day, () => `${placeOf(this.#head, row.line)}: "${text}"`);
    }
    if (dates.order) this.finish();
  }

  /** Reads the rows that were held back until the order of their dates was known. */
  finish(): void {
    if (!this.#dates.isWaiting) return;
    this.#dates.order ??= this.#finder.conclude();
    this.#dates.isWaiting = false;
    for (const row of this.#waiting.splice(0)) this.#read(row);
  }

  #read(row: Row): void {
    const at = this.#at;
    const { cells } = row;
    const labels = this.#labels(
      at.labels.length === 1 ? first(cells, at.labels) : at.labels.map((column) => cells[column]).join(),
    );
    const ruling = this.#ruling(cells, labels.blocked);
    const { status, state } = ruling;
    const task: TaskRecord = {
      id: idOf(first(cells, at.id)) || `row-${row.line}`,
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
    const type = this.#shared(first(cells, at.type));
    if (type) task.type = type;
    if (labels.names.length > 0) task.labels = [...labels.names];
    const url = linkOf(first(cells, at.url), task.id, this.#options.link);
    if (url) task.url = url;

    const created = this.#instant(row, "created", at.created);
    if (created !== undefined) task.created = created;
    const updated = this.#instant(row, "updated", at.updated);
    if (updated !== undefined) task.updated = updated;
    if (state === "done" || state === "cancelled") {
      const cancelled = state === "cancelled" ? this.#instant(row, "cancelled", at.cancelled) : undefined;
      const finished =
        cancelled ??
        this.#instant(row, "finished", at.finished) ??
        this.#instant(row, "categoryChanged", at.categoryChanged);
      if (finished !== undefined) task.finished = finished;
    }
    const due = dateColumn(cells, at.due);
    if (due !== undefined)
      task.due = this.#dates.calendarDay(this.#dateText(row, "due", due)) ?? this.#refuse(row, "due", due);

    const description = first(cells, at.description);
    if (description) task.description = description;
    if (this.#dates.isWaiting) return;
    this.tasks.push(task);
    this.rulings.push(ruling);
  }

  #ruling(cells: string[], hasBlockedLabel: boolean): StatusMapping {
    const at = this.#at;
    const category = first(cells, at.category);
    const status = first(cells, at.status) || category;
    const resolution = first(cells, at.resolution);
    const flagged = hasBlockedLabel || this.#flag(first(cells, at.flagged));
    const dated = this.#deciding.findIndex((columns) => dateColumn(cells, columns) !== undefined);

    const alike = this.#ruled(status);
    const key = category ? `${category}\0${resolution}` : resolution;
    const rulings = alike.get(key) ?? (alike.set(key, []).get(key) as StatusMapping[]);
    const place = (dated + 1) * 2 + Number(flagged);
    if (!rulings[place]) {
      const evidence = {
        status: withoutCode(status),
        category,
        resolution: withoutCode(resolution),
        flagged,
        dated: DATED[dated],
      };
      rulings[place] = { status: evidence.status, ...this.#rule(evidence), count: 0 };
    }
    return rulings[place];
  }

  #instant(row: Row, field: Field, columns: number[]): number | undefined {
    const column = dateColumn(row.cells, columns);
    if (column === undefined) return undefined;
    return (
      this.#dates.instant(this.#dateText(row, field, column), this.#zones[column]) ?? this.#refuse(row, field, column)
    );
  }

  #dateText(row: Row, field: Field, column: number): string {
    const text = (row.cells[column] as string).trim();
    return text.length > LONGEST_DATE ? this.#refuse(row, field, column) : text;
  }

  #refuse({ line, cells }: Row, field: Field, column: number): never {
    const dateOrder = this.#dates.numericDay(cells[column]?.slice(0, LONGEST_DATE) ?? "") && this.#dates.order;
    const problem = `"${cells[column]?.slice(0, 60)}" in the column "${this.#head.header[column]}" is not a date`;
    const advice = `Write it like 2026-03-06 14:30, or set \`columns.${field}\` to another column or to null.`;
    const order = dateOrder ? ` in the \`dateOrder\` "${dateOrder}" that is used for this source` : "";
    throw new SkillError("unreadable_tasks", `${placeOf(this.#head, line)}: ${problem}${order}. ${advice}`);
  }
}

/** A spreadsheet turns 12 into 12.0, and every long id into the same 1.2E+15, which names no task. */
function idOf(cell: string): string {
  if (!cell.includes(".") && !cell.includes("+")) return cell;
  return /^\d([.,]\d+)?E\+\d+$/i.test(cell) ? "" : cell.replace(/^(\d+)\.0$/, "$1");
}

export function first(cells: readonly string[], columns: readonly number[]): string {
  for (const column of columns) {
    const cell = (cells[column] as string).trim();
    if (cell) return cell;
  }
  return "";
}

function dateColumn(cells: readonly string[], columns: readonly number[]): number | undefined {
  for (const column of columns) {
    const cell = (cells[column] as string).trim();
    if (!isEmpty(cell) && !isZeroDate(cell)) return column;
  }
  return undefined;
}

/** Azure DevOps writes "Name <address>", and TAPD ends each name with a semicolon. */
function peopleIn(cell: string, between: RegExp): string {
  return cell
    .split(between)
    .map((name) => withoutCode(name.trim().replace(/(?<=\S) ?<[^<>]*>$/, (tag) => (/[@\\]/.test(tag) ? "" : tag))))
    .filter((name) => name && !nobody.has(name.toLowerCase()))
    .join("; ");
}

function linkOf(cell: string, id: string, pattern: string | undefined): string | undefined {
  if (!cell && !pattern) return undefined;
  // Jira's API gives only its own address for an issue.
  const own = cell.replace(/\/rest\/(api|agile)\/[\w.]+\/issue\/\d+$/, () => `/browse/${encodeURIComponent(id)}`);
  const link = /^https?:\/\/\S+$/i.test(own) ? own : pattern?.replaceAll("{id}", encodeURIComponent(id));
  return link && /^https?:\/\//i.test(link) ? link : undefined;
}
