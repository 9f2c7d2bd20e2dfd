import { fileURLToPath } from "node:url";
import { readTable } from "skillwright/connectors";

export const SAMPLE = "sample";

/** The Monday on which the sample was "exported". Its report is made as of then, whatever today is. */
export const SAMPLE_TIME = new Date("2026-03-09T12:00:00Z");

/** Gives records and no path, because a run that is confined to some folders may not read the package's. */
export async function sampleRecords(): Promise<Record<string, unknown>[]> {
  const { header, rows } = await readTable(fileURLToPath(new URL("sample.csv", import.meta.url)));
  return rows.map(({ cells }) => Object.fromEntries(header.map((name, column) => [name, cells[column]])));
}
