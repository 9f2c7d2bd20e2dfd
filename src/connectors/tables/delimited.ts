import { createRequire } from "node:module";
import type { Options } from "csv-parse";
import { columnNames, type FoundHeader, findHeader } from "./header.js";
import { RowFitter } from "./ragged.js";
import {
  isBlank,
  placeOf,
  type Row,
  TABLE_LIMITS,
  type TableHead,
  type TableOptions,
  type TableStream,
  unreadable,
} from "./table.js";
import { readText, type TextFile } from "./text.js";

// These two CommonJS builds share no code. Trying out layouts with the code that then reads the rows slows it by a fifth.
const require = createRequire(import.meta.url);
const { CsvError, Parser }: typeof import("csv-parse") = require("csv-parse");
const { parse }: typeof import("csv-parse/sync") = require("csv-parse/sync");

const SEPARATORS = [",", ";", "\t", "|"];
const LINE_BREAK = /\r\n|\n|\r/g;

const DIALECT: Options = {
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
  max_record_size: TABLE_LIMITS.rowBytes,
};

interface Layout extends FoundHeader {
  separator: string;
  ltrim: boolean;
  /** From 0 to 1: how well the first rows split into about as many cells as the header. */
  evenness: number;
}

/** Opens CSV or TSV. `start` is the beginning of its text, from which the layout is worked out. */
export function openDelimited(file: TextFile, start: string, options: TableOptions): TableStream {
  const stated = options.separator ?? /^"?sep=(.)/i.exec(start)?.[1];
  const [layout] = (stated ? [stated] : SEPARATORS.filter((each, index) => index === 0 || start.includes(each)))
    .flatMap((separator) => layoutWith(separator, start, options) ?? [])
    .sort((a, b) => b.known - a.known || b.evenness - a.evenness || b.row.cells.length - a.row.cells.length);
  if (!layout) throw unreadable(`${file.name} has no header row, or the first quote in it is never closed.`);

  const { row, separator, ltrim } = layout;
  const header = columnNames(file.name, row.cells);
  const head: TableHead = { name: file.name, format: "csv", header, encoding: file.encoding, separator };
  const firstLine = row.line + linesIn(row.cells);
  const text = readText(file, options.signal);
  const dialect = { ...DIALECT, delimiter: separator, ltrim };
  return { ...head, batches: readRows(head, dropStart(text, offsetOfLine(start, firstLine)), firstLine, dialect) };
}

function layoutWith(separator: string, start: string, options: TableOptions, ltrim = false): Layout | undefined {
  const dialect = {
    ...DIALECT,
    delimiter: separator,
    ltrim,
    to: TABLE_LIMITS.headerRows,
    skip_records_with_error: true,
  };
  let next = 1;
  const rows = (parse(start, dialect) as string[][])
    .map((cells) => {
      const line = next;
      next += linesIn(cells);
      return { line, cells };
    })
    .filter(({ line, cells }) => !cells.every(isBlank) && !(line === 1 && /^sep=/i.test(cells[0] ?? "")));
  // In `a, "b", c` the spaces belong to the separator.
  const spaced = rows.filter(({ cells }) => cells.length > 1).map(({ cells }) => cells[1]?.startsWith(" "));
  if (!ltrim && spaced[0] && spaced.filter(Boolean).length > spaced.length * 0.8)
    return layoutWith(separator, start, options, true);
  const header = findHeader(rows, options);
  if (!header) return undefined;
  const width = header.row.cells.length;
  const split = rows.filter(({ cells }) => cells.length > 1);
  const even = split.filter(({ cells }) => Math.abs(cells.length - width) <= width / 8);
  // A separator that splits only a few rows is just a character in a one-column table.
  const evenness = width === 1 ? 0.3 : (split.length + even.length) / 2 / rows.length;
  return { ...header, separator, ltrim, evenness };
}

/** Collects records, each with the line on which csv-parse has it end, and spares them the stream's queue. */
class Collector extends Parser {
  records: string[][] = [];
  ends: number[] = [];

  override push(cells: string[] | null): boolean {
    if (cells) this.ends[this.records.push(cells) - 1] = this.info.lines;
    return true;
  }
}

async function* readRows(
  head: TableHead,
  text: AsyncIterable<string>,
  firstLine: number,
  dialect: Options,
): AsyncGenerator<Row[]> {
  const fitter = new RowFitter(head);
  const parser = new Collector(dialect).on("error", () => {});
  let line = firstLine;
  let batch: Row[] = [];
  let lastEnd = 0;
  let hasReturns = false;
  let endsMidLine = false;
  let cutAt: number | undefined;

  const take = (): void => {
    const { records, ends } = parser;
    [parser.records, parser.ends] = [[], []];
    for (let index = 0; index < records.length; index++) {
      const cells = records[index] as string[];
      // csv-parse takes a quoted CRLF for two lines.
      const counted = (ends[index] as number) - lastEnd;
      const lines = counted > 1 && hasReturns ? linesIn(cells) : counted;
      lastEnd += counted;
      if (lines > 1 && cells.some((cell) => swallowsRows(cell, head))) throw unclosedQuote(head, line);
      if (!cells.every(isBlank)) {
        const firstShort = fitter.shortRows === 0 && cells.length > 1 && cells.length < head.header.length;
        cutAt = firstShort && line > firstLine ? line : undefined;
        batch.push(fitter.fit({ line, cells }));
      }
      line += lines;
    }
    if (!parser.errored) return;
    if (parser.errored instanceof CsvError && parser.errored.code === "CSV_MAX_RECORD_SIZE") {
      const limit = `${TABLE_LIMITS.rowBytes / 2 ** 20} MB`;
      throw unreadable(`${placeOf(head, line)} is over the limit of ${limit} a row, or a quote in it is never closed.`);
    }
    throw unclosedQuote(head, line);
  };

  for await (const piece of text) {
    if (piece === "") continue;
    endsMidLine = !/[\r\n]/.test(piece.at(-1) ?? "");
    hasReturns ||= piece.includes("\r");
    await new Promise((resolve) => parser.write(piece, resolve));
    take();
    if (batch.length > 0) yield batch;
    batch = [];
  }
  await new Promise((resolve) => parser.end(resolve));
  take();
  if (endsMidLine && cutAt !== undefined) {
    throw unreadable(
      `${placeOf(head, cutAt)} stops before its last cells, so the file seems cut off. Export it again.`,
    );
  }
  if (batch.length > 0) yield batch;
}

const unclosedQuote = (head: TableHead, line: number): Error =>
  unreadable(`${placeOf(head, line)} opens a double quote that is never closed. Close it, or export the file again.`);

/** Stray quotes are let through, so one that is never closed ends at the next quote, some rows later. */
const swallowsRows = (cell: string, { header, separator = "," }: TableHead): boolean =>
  cell[0] === '"' &&
  cell.includes(`${separator}"`) &&
  /[\r\n]/.test(cell) &&
  cell.split(separator).length >= header.length;

function linesIn(cells: readonly string[]): number {
  let lines = 1;
  for (const cell of cells) {
    if (cell !== "" && (cell.includes("\n") || cell.includes("\r"))) lines += cell.match(LINE_BREAK)?.length ?? 0;
  }
  return lines;
}

function offsetOfLine(text: string, line: number): number {
  let current = 1;
  for (const match of text.matchAll(LINE_BREAK)) if (++current === line) return match.index + match[0].length;
  return text.length;
}

// csv-parse builds an error for each row that is not as wide as its first, so it must not see a title.
async function* dropStart(text: AsyncIterable<string>, count: number): AsyncGenerator<string> {
  let left = count;
  for await (const piece of text) {
    yield piece.slice(left);
    left = Math.max(0, left - piece.length);
  }
}
