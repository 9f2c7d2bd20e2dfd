import { columnNames, type FoundHeader, findHeader } from "./header.js";
import { RowFitter } from "./ragged.js";
import { type Dialect, RowSplitter } from "./split.js";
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

const SEPARATORS = [",", ";", "\t", "|"];

interface Layout extends FoundHeader, Dialect {
  /** From 0 to 1: how well the first rows split into about as many cells as the header. */
  evenness: number;
}

/** Opens CSV or TSV. `start` is the beginning of its text, from which the layout is worked out. */
export function openDelimited(file: TextFile, start: string, options: TableOptions): TableStream {
  const stated = options.separator ?? /^"?sep=(.)/i.exec(start)?.[1];
  const [layout] = (stated ? [stated] : SEPARATORS.filter((each, index) => index === 0 || start.includes(each)))
    .flatMap((separator) => layoutWith({ separator, spaced: false }, start, options) ?? [])
    .sort((a, b) => b.known - a.known || b.evenness - a.evenness || b.row.cells.length - a.row.cells.length);
  if (!layout) throw unreadable(`${file.name} has no header row, or the first quote in it is never closed.`);

  const { name, encoding } = file;
  const header = columnNames(name, layout.row.cells);
  const head: TableHead = { name, format: "csv", header, encoding, separator: layout.separator };
  return { ...head, batches: readRows(head, readText(file, options.signal), layout) };
}

function layoutWith(dialect: Dialect, start: string, options: TableOptions): Layout | undefined {
  const rows = new RowSplitter(dialect)
    .add(`${start}\n`)
    .slice(0, TABLE_LIMITS.headerRows)
    .filter(({ line, cells }) => !cells.every(isBlank) && !(line === 1 && /^sep=/i.test(cells[0] ?? "")));
  const split = rows.filter(({ cells }) => cells.length > 1);
  const spaced = split.map(({ cells }) => cells[1]?.startsWith(" "));
  if (!dialect.spaced && spaced[0] && spaced.filter(Boolean).length > spaced.length * 0.8)
    return layoutWith({ ...dialect, spaced: true }, start, options);
  const header = findHeader(rows, options);
  if (!header) return undefined;
  const width = header.row.cells.length;
  const even = split.filter(({ cells }) => Math.abs(cells.length - width) <= width / 8);
  // A separator that splits only a few rows is just a character in a one-column table.
  const evenness = width === 1 ? 0.3 : (split.length + even.length) / 2 / rows.length;
  return { ...header, ...dialect, evenness };
}

async function* readRows(head: TableHead, text: AsyncIterable<string>, layout: Layout): AsyncGenerator<Row[]> {
  const splitter = new RowSplitter(layout);
  const fitter = new RowFitter(head);
  let rowsRead = 0;
  let cutAt: number | undefined;

  const rowsIn = (piece: string): Row[] => {
    const batch: Row[] = [];
    const rows = splitter.add(piece);
    for (const [index, row] of rows.entries()) {
      const { line, cells } = row;
      if (line <= layout.row.line || cells.every(isBlank)) continue;
      const spansLines = (rows[index + 1] ?? splitter).line > line + 1;
      if (spansLines && cells.some((cell) => swallowsRows(cell, head))) throw unclosedQuote(head, line);
      const firstShort = fitter.shortRows === 0 && cells.length > 1 && cells.length < head.header.length;
      cutAt = rowsRead++ > 0 && firstShort ? line : undefined;
      batch.push(fitter.fit(row));
    }
    if (splitter.held.length <= TABLE_LIMITS.rowBytes) return batch;
    const problem = `is over the limit of ${TABLE_LIMITS.rowBytes / 2 ** 20} MB a row, or a quote in it is never closed`;
    throw unreadable(`${placeOf(head, splitter.line)} ${problem}.`);
  };

  let waiting = "";
  for await (const piece of text) {
    waiting += piece;
    // An unfinished row is read again each time, so a long one waits until there is as much again.
    if (waiting.length < splitter.held.length) continue;
    const batch = rowsIn(waiting);
    waiting = "";
    if (batch.length > 0) yield batch;
  }
  const endsMidLine = /[^\r\n]/.test((waiting || splitter.held).slice(-1));
  const batch = rowsIn(`${waiting}\n`);
  if (splitter.held) throw unclosedQuote(head, splitter.line);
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
