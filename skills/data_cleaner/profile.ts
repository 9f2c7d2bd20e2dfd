import { SkillError } from "skillwright";
import { isTotalsRow, type TableHead } from "skillwright/connectors";
import { type Column, ColumnTally } from "./column.js";
import type { Input } from "./schemas.js";
import { SeenRows } from "./seen-rows.js";
import { fingerprint, type Source } from "./source.js";

const MOST_ROWS = 50_000_000;

export interface Profile extends Pick<TableHead, "name" | "format" | "separator" | "sheet" | "otherSheets"> {
  rows: number;
  duplicates: number;
  /** A bit for each row, set if an earlier row equals it. */
  duplicateBits: Uint8Array;
  columns: Column[];
  digest: string;
  ascii: boolean;
}

export async function profileSource(source: Source, { kinds = {}, format }: Input): Promise<Profile> {
  const { batches, header, name, separator, sheet, otherSheets, ...head } = await source.open();
  const labels = header.map((each, at) =>
    each !== "" && header.indexOf(each) === at ? each : `${each} (column ${at + 1})`.trim(),
  );
  const unknown = Object.keys(kinds).find((label) => !labels.includes(label));
  if (unknown !== undefined) {
    throw new SkillError(
      "unknown_column",
      `\`kinds\` names "${unknown}", but ${name} has: ${labels.slice(0, 50).join(", ")}.`,
    );
  }

  const tallies = header.map(() => new ColumnTally(format.missing ?? []));
  const seen = new SeenRows();
  const bits: number[] = [];
  let rows = 0;
  let duplicates = 0;
  for await (const batch of batches) {
    for (const { cells } of batch) {
      const isNew = seen.add(cells);
      bits[rows >> 3] = (bits[rows >> 3] ?? 0) | (isNew ? 0 : 1 << (rows & 7));
      rows++;
      if (!isNew) duplicates++;
      if (isTotalsRow(cells)) continue;
      for (let at = 0; at < cells.length; at++) tallies[at]?.add(cells[at] as string, isNew);
    }
    if (rows > MOST_ROWS)
      throw new SkillError("table_too_large", `${name} has over ${MOST_ROWS} rows, which is the limit.`);
  }

  // Only where commas don't separate the cells is "1.234" likely to mean a thousand and more.
  const usualMark = format.decimal ?? (separator === ";" ? undefined : ".");
  const columns = tallies.map((tally, at) => {
    const label = labels[at] as string;
    const column = tally.finish(header[at] as string, label, Object.hasOwn(kinds, label) ? kinds[label] : undefined);
    if (column.marks.length > 1 && usualMark) column.marks = [usualMark];
    return column;
  });
  const place = { name, format: head.format, separator, sheet, otherSheets };
  return { ...place, rows, duplicates, duplicateBits: Uint8Array.from(bits), columns, ...(await fingerprint(source)) };
}
