import { isBlank, placeOf, type Row, type TableHead, unreadable } from "./table.js";

const ROWS_TO_LEARN_FROM = 200;

const NUMBER = 1;
const DATE = 2;
const TEXT = 4;

function kindOf(cell: string): number {
  if (isBlank(cell)) return 0;
  if (/^\s*[-+]?\d+([.,]\d+)?\s*$/.test(cell)) return NUMBER;
  return /^\s*\d{1,4}[-/.年][\p{L}\d.]{1,6}[-/.月]\d/u.test(cell) ? DATE : TEXT;
}

/** Gives each row the header's width, and refuses a row whose cells would land in the wrong columns. */
export class RowFitter {
  /** How many rows so far lacked their last cells. */
  shortRows = 0;
  readonly #head: TableHead;
  /** The kinds of value that whole rows have had in each column. */
  readonly #kinds: number[];
  #wholeRows = 0;

  constructor(head: TableHead) {
    this.#head = head;
    this.#kinds = head.header.map(() => 0);
  }

  fit(row: Row): Row {
    const { cells } = row;
    const width = this.#kinds.length;
    if (cells.length > width) {
      if (!cells.slice(width).every(isBlank)) {
        this.#refuse(row, `A cell that holds "${this.#head.separator}" must be in double quotes.`);
      }
      cells.length = width;
    } else if (cells.length < width) {
      if (this.#wholeRows > 0 && this.#misfits(cells, width - cells.length) + 1 < this.#misfits(cells, 0)) {
        this.#refuse(row, "Its first cells seem to be missing, as when cells were merged. Fill them in on every row.");
      }
      this.shortRows++;
      while (cells.length < width) cells.push("");
    } else if (this.#wholeRows++ < ROWS_TO_LEARN_FROM) {
      for (const [column, cell] of cells.entries()) this.#kinds[column] = (this.#kinds[column] ?? 0) | kindOf(cell);
    }
    return row;
  }

  #misfits(cells: readonly string[], offset: number): number {
    return cells.filter((cell, column) => {
      const usual = this.#kinds[column + offset];
      return usual && kindOf(cell) & ~usual;
    }).length;
  }

  #refuse({ line, cells }: Row, advice: string): never {
    const counts = `has ${cells.length} cells, but the header has ${this.#kinds.length}`;
    throw unreadable(`${placeOf(this.#head, line)} ${counts}. ${advice}`);
  }
}
