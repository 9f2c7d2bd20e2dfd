import { readFile } from "node:fs/promises";
import readWorkbook from "read-excel-file/node";
import { listChoices, messageOf } from "../../core/errors.js";
import { columnNames, findHeader } from "./header.js";
import { isBlank, requireSize, TABLE_LIMITS, type TableOptions, type TableStream, unreadable } from "./table.js";

const ZIP_ENTRY = Buffer.from("PK\x01\x02", "latin1");
const ZIP_END = Buffer.from("PK\x05\x06", "latin1");

export async function openWorkbook(path: string, name: string, options: TableOptions): Promise<TableStream> {
  const bytes = await readFile(path);
  requireSize(`${name}, unpacked,`, unpackedSize(bytes), TABLE_LIMITS.heldBytes);
  const workbook = await readWorkbook(bytes, { trim: false, parseNumber: (text) => text }).catch((cause) => {
    throw unreadable(`${name} is not a readable xlsx workbook (${messageOf(cause)}). Save it again as xlsx or CSV.`);
  });

  const sheets = workbook.flatMap(({ sheet, data }) => {
    const rows = data
      .map((cells, index) => ({ line: index + 1, cells: cells.map(toText) }))
      .filter(({ cells }) => !cells.every(isBlank));
    const header = findHeader(rows, options);
    return header ? [{ sheet, rows, ...header }] : [];
  });
  const names = sheets.map(({ sheet }) => sheet);
  const [best] = sheets
    .filter(({ sheet }) => sheet === (options.sheet ?? sheet))
    .sort((a, b) => b.known - a.known || Number(b.rows.length > 1) - Number(a.rows.length > 1));
  if (!best) {
    if (names.length === 0) throw unreadable(`${name} is empty.`);
    throw unreadable(`${name} has no sheet "${options.sheet}" with data. Set \`sheet\` to: ${listChoices(names)}.`);
  }
  return {
    name,
    format: "xlsx",
    header: columnNames(name, best.row.cells),
    sheet: best.sheet,
    otherSheets: names.filter((sheet) => sheet !== best.sheet),
    batches: [best.rows.filter(({ line }) => line > best.row.line)],
  };
}

/** A sheet's dates have no zone, so they become ISO text without one. */
function toText(cell: unknown): string {
  if (!(cell instanceof Date)) return String(cell ?? "");
  // Dates are stored as fractions of a day, so 09:00 can come back as 08:59:59.999.
  const time = new Date(Math.round(cell.getTime() / 1000) * 1000).toJSON() ?? "";
  return time.slice(0, 19).replace("T00:00:00", "");
}

/** The sizes that the archive's directory states. A few megabytes of xlsx can unpack to gigabytes. */
function unpackedSize(zip: Buffer): number {
  const end = zip.lastIndexOf(ZIP_END);
  if (end < 0 || end + 20 > zip.length) return 0;
  let total = 0;
  for (let at = zip.indexOf(ZIP_ENTRY, zip.readUInt32LE(end + 16)); at >= 0 && at + 28 <= end; ) {
    const size = zip.readUInt32LE(at + 24);
    // Some writers put this mark on every entry, and the true size elsewhere.
    if (size !== 0xffffffff) total += size;
    at = zip.indexOf(ZIP_ENTRY, at + 46);
  }
  return total;
}
