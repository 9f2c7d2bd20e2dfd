import { SkillError } from "skillwright";
import writeXlsxFile, { type Cell } from "write-excel-file/node";
import type { Column } from "./column.js";
import type { Profile } from "./profile.js";

const MOST_ROWS = 1_048_575;
const MOST_CELLS = 10_000_000;

/** A workbook's cells have types, so text is never a formula and none needs escaping: it gives 0. */
export async function writeWorkbook(
  path: string,
  rows: AsyncIterable<string[][]>,
  columns: Column[],
  profile: Profile,
): Promise<number> {
  const count = profile.rows - profile.duplicates;
  if (count > MOST_ROWS || count * columns.length > MOST_CELLS) {
    throw new SkillError(
      "table_too_large",
      `An xlsx output holds ${MOST_ROWS} rows and ${MOST_CELLS} cells at most. Make \`output\` a .csv file.`,
    );
  }
  const toCell = (text: string, at: number): Cell => {
    const { kind, marks } = columns[at] as Column;
    if (text === "") return null;
    if (kind === "number" && /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(text) && (marks.includes(".") || !text.includes(".")))
      return Number(text);
    // The reader gave the source workbook's dates as this text.
    const [, day, time] = (profile.format === "xlsx" && /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d:\d\d)?$/.exec(text)) || [];
    const date = new Date(`${day}${time ?? "T00:00:00"}Z`);
    return day && date.toJSON()?.startsWith(day)
      ? { type: Date, value: date, format: time ? "yyyy-mm-dd hh:mm:ss" : "yyyy-mm-dd" }
      : text;
  };
  const sheet: Cell[][] = [];
  for await (const batch of rows) for (const cells of batch) sheet.push(sheet.length === 0 ? cells : cells.map(toCell));
  await writeXlsxFile(sheet, { sheet: profile.sheet }).toFile(path);
  return 0;
}
