import { listChoices, SkillError } from "../../core/errors.js";
import type { TableHead } from "../tables/index.js";
import { FIELDS, type Field, type TaskOptions } from "./task.js";
import { DIALECTS, type Dialect, HEADERS } from "./vocabulary/headers.js";
import { fold, remembering, wordsOf } from "./words.js";

/** A zone in a header, as in GitLab's "Created At (UTC)". */
export const ZONE_IN_HEADER = /\s*\(((?:UTC|GMT)(?:[+-][\d:]+)?)\)$/i;

/** A second column of these holds something else, such as Jira's "Issue id" beside "Issue key". */
const ONE_COLUMN: Field[] = ["id", "status", "created"];

const namesOf = remembering((field: Field) => wordsOf(HEADERS[field]));
const keyOf = (header: string): string => fold(header.replace(ZONE_IN_HEADER, ""));

export interface Columns {
  /** The positions of each field's columns, the most telling first. */
  at: Record<Field, number[]>;
  /** GitHub lists pull requests among issues, and marks them with these. */
  pullRequest: number[];
  dialect: Omit<Dialect, "signature">;
}

/** Tells the table reader how much a row looks like an export's header. */
export function knownColumns({ columns = {} }: TaskOptions): (cells: readonly string[]) => number {
  const own = Object.values(columns).flatMap((name) => (name ? [keyOf(name)] : []));
  const known = new Set([...FIELDS.flatMap(namesOf), ...own]);
  return (cells) =>
    new Set(cells.map((cell) => (cell.length < 80 ? keyOf(cell) : "")).filter((key) => known.has(key))).size;
}

export function findColumns(
  { name, header, encoding = "utf-8" }: TableHead,
  { columns: chosen = {}, openOnly }: TaskOptions,
): Columns {
  const keys = header.map(keyOf);
  const positions = (key: string): number[] => keys.flatMap((each, position) => (each === key ? [position] : []));
  const matching = DIALECTS.filter(({ signature }) => wordsOf(signature).every((key) => keys.includes(key)));
  const dialect: Columns["dialect"] = Object.assign({}, ...matching.reverse());
  const refuse = (problem: string): never => {
    const choices = listChoices([...new Set(header.filter(Boolean))], 40);
    const doubt = encoding === "utf-8" ? "" : ` It was read as ${encoding}: if they look garbled, set \`encoding\`.`;
    throw new SkillError("unreadable_tasks", `${name} ${problem} Its columns: ${choices}.${doubt}`);
  };

  const listed = (names = ""): number[] => wordsOf(names).flatMap(positions);
  const taken = new Set([dialect.ignore, ...Object.values(dialect.columns ?? {})].flatMap((names) => listed(names)));
  const find = (field: Field): number[] => {
    const choice = chosen[field];
    if (choice === null) return [];
    if (choice !== undefined) {
      const found = header.includes(choice) && field !== "labels" ? [header.indexOf(choice)] : positions(keyOf(choice));
      return found.length > 0 ? found : refuse(`has no column "${choice}", which \`columns.${field}\` names.`);
    }
    const all = [...new Set(namesOf(field).flatMap(positions))].filter((position) => !taken.has(position));
    all.unshift(...listed(dialect.columns?.[field]));
    const found = ONE_COLUMN.includes(field) ? all.slice(0, 1) : all;
    for (const position of found) taken.add(position);
    return found;
  };
  const at = Object.fromEntries(FIELDS.map((field) => [field, find(field)])) as Columns["at"];

  if (at.status.length + at.category.length === 0 && dialect.datesDecide !== "both") {
    if (openOnly) dialect.datesDecide = "both";
    else refuse('has no column that is known to hold a status. Name it with `columns`, as in {"status": "Stage"}.');
  }
  if (at.id.length + at.title.length === 0) {
    refuse('has no column that is known to hold an id or a title. Name one with `columns`, as in {"title": "Work"}.');
  }
  const pullRequest = header.flatMap((each, position) =>
    /^(pull_request|isPullRequest)(\.|$)/.test(each) ? [position] : [],
  );
  return { at, pullRequest, dialect };
}
