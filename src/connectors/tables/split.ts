import { createRequire } from "node:module";
import type { ParseResult } from "papaparse";
import { literally } from "../../core/pattern.js";
import type { Row } from "./table.js";

const { Parser }: typeof import("papaparse") = createRequire(import.meta.url)("papaparse");

export interface Dialect {
  separator: string;
  /** In `a, "b", c` the spaces belong to the separator. */
  spaced: boolean;
}

/** Splits text into rows as it arrives. Papa Parse wants one kind of line end and no stray quote, so those are mended first. */
export class RowSplitter {
  /** The line on which the next row starts. */
  line = 1;
  /** The text that no row has taken yet. */
  held = "";
  readonly #separator: string;
  readonly #irregular: RegExp;

  constructor({ separator, spaced }: Dialect) {
    this.#separator = separator;
    const gap = literally(separator);
    const cellStart = `(?:^|${gap}|[\\r\\n])`;
    const opening = `"(?<=${cellStart}${spaced ? " *" : ""}")`;
    // An odd run of quotes closes a cell. The loops are lazy, since a greedy one overflows the stack on a huge cell.
    const toClosing = '(?:.*?[^"])??(?:"")*"(?!")';
    const quoted = `${opening}(?:${toClosing}(.*?)(?=${gap}|[\\r\\n])|.*)`;
    this.#irregular = new RegExp(`${quoted}|\\r\\n?${spaced ? `| (?<=${cellStart} ) *` : ""}`, "gs");
  }

  /** The rows that `piece` completes. */
  add(piece: string): Row[] {
    const text = this.held + piece;
    // A last CR may be half of a CRLF.
    const end = Math.max(text.lastIndexOf("\n"), text.slice(0, -1).lastIndexOf("\r")) + 1;
    let spansLines = false;
    const strict = text.slice(0, end).replace(this.#irregular, (found, afterQuote = "") => {
      if (found[0] !== '"') return found[0] === " " ? "" : "\n";
      spansLines ||= found.includes("\n") || found.includes("\r");
      // In `"Save" is broken` the quotes are part of the cell.
      return afterQuote.trim() ? `"${found.replaceAll('"', '""')}"` : found;
    });
    const parser = new Parser({ delimiter: this.#separator, newline: "\n", fastMode: false });
    const { data, meta }: ParseResult<string[]> = parser.parse(strict, 0, true);
    this.held = strict.slice(meta.cursor) + text.slice(end);
    return data.map((cells) => {
      const { line } = this;
      this.line += spansLines ? linesIn(cells) : 1;
      return { line, cells };
    });
  }
}

function linesIn(cells: readonly string[]): number {
  let lines = 1;
  for (const cell of cells) {
    if (cell !== "" && (cell.includes("\n") || cell.includes("\r"))) lines += cell.match(/\r\n|\n|\r/g)?.length ?? 0;
  }
  return lines;
}
