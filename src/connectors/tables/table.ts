import { SkillError } from "../../core/errors.js";

const MB = 2 ** 20;

export const TABLE_LIMITS = {
  /** A CSV or TSV file that `openTable` streams. */
  streamedBytes: 8192 * MB,
  /** A file that is held in memory: any JSON, a workbook once unpacked, and whatever `readTable` reads. */
  heldBytes: 256 * MB,
  rowBytes: 16 * MB,
  columns: 16_384,
  /** The header must be among this many first rows. */
  headerRows: 60,
  jsonDepth: 100,
} as const;

export interface TableOptions {
  /** A label that TextDecoder knows, such as "gb18030". By default it is detected. */
  encoding?: string;
  /** By default a comma, semicolon, tab or bar, whichever fits. */
  separator?: string;
  /** A workbook's sheet, by name. By default the first whose header fits best. */
  sheet?: string;
  /** A lower limit on the file's size. */
  maxBytes?: number;
  /** How many of a row's cells are column names that the caller knows. It helps to find the header. */
  knownColumns?(cells: readonly string[]): number;
  signal?: AbortSignal;
}

export interface Row {
  /** Where the row starts, from 1: a line of text, a row of a sheet or an entry of a JSON list. */
  line: number;
  /** One for each column, exactly as written. */
  cells: string[];
}

export interface TableHead {
  /** The file's name, for messages. */
  name: string;
  format: "csv" | "xlsx" | "json";
  /** The column names, trimmed. They can repeat or be empty. */
  header: string[];
  encoding?: string;
  separator?: string;
  sheet?: string;
  /** The workbook's other sheets that hold anything. They are not read. */
  otherSheets?: string[];
  /** The plain fields that stand beside a JSON list, such as `total`. */
  envelope?: Record<string, unknown>;
}

export interface Table extends TableHead {
  /** Blank rows are left out. */
  rows: Row[];
}

export interface TableStream extends TableHead {
  /** The rows in order, a batch at a time. It can be read once, and holds the file open only while it is read. */
  batches: AsyncIterable<Row[]> | Iterable<Row[]>;
}

const ROW_WORD = { csv: "line", xlsx: "row", json: "entry" } as const;

/** Names a row for a message, as "tasks.csv, line 3". */
export const placeOf = ({ name, format }: Pick<TableHead, "name" | "format">, line: number): string =>
  `${name}, ${ROW_WORD[format]} ${line}`;

export const unreadable = (message: string, cause?: unknown): SkillError =>
  new SkillError("unreadable_table", message, { cause });

export function requireSize(subject: string, bytes: number, most: number): void {
  if (bytes <= most) return;
  const size = (count: number): string => (count < MB ? `${count} bytes` : `${Math.ceil(count / MB)} MB`);
  throw new SkillError(
    "table_too_large",
    `${subject} is ${size(bytes)}, over the limit of ${size(most)}. Export fewer rows or columns.`,
  );
}

export const isBlank = (cell: string): boolean => cell === "" || cell.trim() === "";
