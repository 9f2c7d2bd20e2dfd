import { isBlank, type Row, TABLE_LIMITS, type TableOptions, unreadable } from "./table.js";

export interface FoundHeader {
  row: Row;
  /** How many of its names the caller knows. */
  known: number;
}

const widthOf = ({ cells }: Row): number => cells.findLastIndex((cell) => !isBlank(cell)) + 1;

const figuresIn = (row: Row | undefined): number =>
  row?.cells.filter((cell) => /^\s*[-+]?\d[\d\s.,:/-]*$/.test(cell)).length ?? 0;

/** Finds the header among a table's first rows, below any title or remarks. */
export function findHeader(firstRows: readonly Row[], { knownColumns }: TableOptions): FoundHeader | undefined {
  const rows = firstRows.slice(0, TABLE_LIMITS.headerRows).filter((row) => widthOf(row) > 0);
  const known = rows.map(({ cells }) => knownColumns?.(cells) ?? 0);
  const most = Math.max(0, ...known);
  if (most >= 2) return { row: rows[known.indexOf(most)] as Row, known: most };

  // A header spans the rows below it and names most of its columns. A title does neither.
  const usual = rows.map(widthOf).sort((a, b) => a - b)[Math.floor(rows.length * 0.6)] ?? 0;
  const spans = (row: Row): boolean =>
    widthOf(row) >= usual * 0.8 && row.cells.filter((cell) => !isBlank(cell)).length * 2 >= usual + (usual > 2 ? 1 : 0);
  const at = Math.max(0, rows.findIndex(spans));
  const [above, spanning, below] = [rows[at - 1], rows[at], rows[at + 1]];
  // When the rows are wider than their header, the first of them must not pass for it.
  const row =
    above && widthOf(above) > 1 && !figuresIn(above) && figuresIn(spanning) && figuresIn(spanning) === figuresIn(below)
      ? above
      : spanning;
  return row && { row, known: 0 };
}

export function columnNames(name: string, cells: readonly string[]): string[] {
  if (cells.length > TABLE_LIMITS.columns) {
    throw unreadable(`${name} has more than ${TABLE_LIMITS.columns} columns, which is the limit.`);
  }
  return cells.map((cell) => cell.trim());
}
