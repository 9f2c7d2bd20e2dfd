import { messageOf } from "../../core/errors.js";
import { columnNames } from "./header.js";
import { placeOf, type Row, TABLE_LIMITS, type TableStream, unreadable } from "./table.js";

type Fields = Record<string, unknown>;

/** Where APIs put the list in a page of results. */
const LIST_KEYS = ["issues", "nodes", "edges", "items", "value", "values", "data", "results", "records", "rows"];
const NAME_KEYS = ["id", "key", "number", "name", "title"];
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/.source;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Parses one JSON value, or several in a row: JSON Lines, or pages that were saved one after another. */
export function parseJson(name: string, text: string): unknown {
  // Ids past 2^53 would lose digits as numbers.
  const exact = /[:[,]\s*\d{16}/.test(text)
    ? text.replace(new RegExp(`${STRING}|(?<![\\d.eE+-])(\\d{16,})(?![\\d.eE])`, "g"), (all, id) =>
        id ? `"${id}"` : all,
      )
    : text;
  try {
    return JSON.parse(exact);
  } catch (error) {
    try {
      const gaps = new RegExp(`${STRING}|([\\]}])(?=\\s*[[{])`, "g");
      return JSON.parse(`[${exact.replace(gaps, (all, close) => (close ? `${close},` : all))}]`);
    } catch {
      const position = /position (\d+)/.exec(messageOf(error))?.[1];
      const line = position ? `, line ${exact.slice(0, Number(position)).split("\n").length},` : "";
      throw unreadable(`${name}${line} is not valid JSON: ${messageOf(error).replace(/\s+/g, " ")}.`);
    }
  }
}

/**
 * A table from a list of objects, or from a page of an API that holds one. A nested field becomes a
 * column such as `status.name`, and the values of a list share a cell, joined by ", ".
 */
export function tableFromJson(value: unknown, name = "the list"): TableStream {
  const columns = new Map<string, number>();
  const rows = entriesOf(value, 0).map((entry, index): Row => {
    const refuse = (problem: string): never => {
      throw unreadable(`${placeOf({ name, format: "json" }, index + 1)} ${problem}.`);
    };
    const cells: string[] = [];
    const add = (path: string, field: unknown, depth: number): void => {
      if (depth > TABLE_LIMITS.jsonDepth) refuse(`is nested more than ${TABLE_LIMITS.jsonDepth} deep`);
      if (Array.isArray(field) && field.length > 0) {
        for (const item of field) add(path, item, depth + 1);
      } else if (isFields(field) && (depth === 0 || hasColumns(field))) {
        for (const key in field) add(depth === 0 ? key : `${path}.${key}`, field[key], depth + 1);
      } else {
        if (!columns.has(path)) columns.set(path, columns.size);
        if (columns.size > TABLE_LIMITS.columns) refuse(`takes the table past ${TABLE_LIMITS.columns} columns`);
        const column = columns.get(path) as number;
        const text = textOf(field, depth);
        cells[column] = cells[column] && text ? `${cells[column]}, ${text}` : cells[column] || text;
      }
    };
    if (!isFields(entry)) refuse("is not an object with named fields");
    add("", entry, 0);
    return { line: index + 1, cells };
  });
  const envelope = isFields(value) ? Object.entries(value).filter(([, field]) => typeof field !== "object") : [];
  const header = columnNames(name, [...columns.keys()]);
  return { name, format: "json", header, envelope: Object.fromEntries(envelope), batches: filled(rows, header.length) };
}

function* filled(rows: Row[], width: number): Generator<Row[]> {
  while (rows.length > 0) {
    yield rows.splice(0, 2000).map(({ line, cells }) => {
      for (let column = 0; column < width; column++) cells[column] ??= "";
      return { line, cells };
    });
  }
}

function entriesOf(value: unknown, depth: number): unknown[] {
  if (depth > 6) return [value];
  if (Array.isArray(value)) return value.flatMap((item) => entriesOf(item, depth + 1));
  if (!isFields(value)) return [value];
  return listIn(value, depth === 0)?.flatMap((item) => entriesOf(item, depth + 1)) ?? [value];
}

/** The list that `page` wraps, or undefined if it is an entry itself. */
function listIn(page: Fields, isRoot: boolean, depth = 0): unknown[] | undefined {
  if (isFields(page.node)) return [page.node];
  if (depth > 6 || (!isRoot && NAME_KEYS.some((key) => key in page))) return undefined;
  const isList = (key: string): boolean => Array.isArray(page[key]) && page[key].every(isFields);
  const known = LIST_KEYS.find(isList);
  if (known) return page[known] as unknown[];
  if (!isRoot) return isFields(page.data) && Object.keys(page).length <= 2 ? listIn(page.data, true, 1) : undefined;
  if ("id" in page || "number" in page) return undefined;
  const lists = Object.keys(page).flatMap((key) => {
    const field = page[key];
    const list = isFields(field) ? listIn(field, true, depth + 1) : isList(key) && (field as unknown[]);
    return list && key !== "errors" ? [list] : [];
  });
  return lists.sort((a, b) => b.length - a.length)[0];
}

/** A date, an empty object and the "doc" tree in which Jira Cloud keeps formatted text are each one cell. */
const hasColumns = (field: Fields): boolean =>
  Object.keys(field).length > 0 && !(field.type === "doc" && Array.isArray(field.content));

function textOf(field: unknown, depth: number): string {
  if (field instanceof Date) return field.toJSON() ?? String(field);
  if (!isFields(field)) return String(field ?? "");
  if (Object.keys(field).length === 0) return "{}";
  if (!Array.isArray(field.content) || depth > TABLE_LIMITS.jsonDepth) return String(field.text ?? "");
  const isLine = field.content.some((part) => part?.type === "text");
  return field.content.map((part) => textOf(part, depth + 1)).join(isLine ? "" : "\n");
}
