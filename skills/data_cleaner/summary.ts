import type { Risk } from "skillwright";
import type { Treatment } from "./fills.js";
import type { Profile } from "./profile.js";
import type { Output } from "./schemas.js";
import type { Written } from "./write.js";

type Operation = Output["operations"][number];

const rate = (part: number, whole: number): number => (whole === 0 ? 0 : Math.round((part / whole) * 1e4) / 1e4);
const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);

function figures(rows: number, missing: number[], duplicateRows: number): Output["before"] {
  const missingCells = sum(missing);
  const missingRate = rate(missingCells, rows * missing.length);
  return {
    rows,
    columns: missing.length,
    missingCells,
    missingRate,
    duplicateRows,
    duplicateRate: rate(duplicateRows, rows),
  };
}

export function summarise(
  profile: Profile,
  treatments: Treatment[],
  { file, escaped }: Written,
): { artifacts: Output; risks: Risk[] } {
  const kept = profile.rows - profile.duplicates;
  const columns = profile.columns.map((column, at) => {
    const { drop, fill, problem } = treatments[at] ?? {};
    return { ...column, drop, fill, problem, missingAfter: drop || fill !== undefined ? 0 : column.missing };
  });

  const operations: Operation[] = [{ operation: "drop_duplicates", rows: profile.duplicates }];
  const risks: Risk[] = [];
  for (const { label: column, kind, drop, fill, problem, missing } of columns) {
    if (drop) operations.push({ operation: "drop_column", column, rows: kept });
    if (fill !== undefined)
      operations.push({
        operation: kind === "number" ? "fill_median" : "fill_most_common",
        column,
        value: fill,
        rows: missing,
      });
    if (problem)
      risks.push({ code: "column_not_filled", severity: "medium", message: `"${column}" was not filled: ${problem}.` });
  }
  if (escaped > 0) operations.push({ operation: "escape_formulas", rows: escaped });
  if (profile.otherSheets?.length) {
    const message = `Only the sheet "${profile.sheet}" is in the new file. For ${profile.otherSheets.join(", ")}, set format.sheet.`;
    risks.push({ code: "other_sheets", severity: "medium", message });
  }

  const before = figures(
    profile.rows,
    columns.map((column) => column.missingBefore),
    profile.duplicates,
  );
  const after = figures(
    kept,
    columns.flatMap((column) => (column.drop ? [] : column.missingAfter)),
    0,
  );
  const left = columns
    .filter((column) => column.missingAfter > 0)
    .map((column) => `${column.label} (${column.kind}, ${column.missingAfter})`);
  const summary = [
    `Rows: ${before.rows} → ${after.rows}. Columns: ${before.columns} → ${after.columns}. Missing cells: ${before.missingCells} → ${after.missingCells}.`,
    ...operations.map(
      (operation) =>
        `${WORDING[operation.operation](operation)}: ${operation.rows} ${operation.rows === 1 ? "row" : "rows"}.`,
    ),
    ...(left.length > 0 ? [`Left empty: ${left.join(", ")}.`] : []),
  ].join("\n");
  const profiled = columns.map(({ label, kind, missingBefore, missingAfter }) => ({
    name: label,
    kind,
    missingRate: rate(missingBefore, profile.rows),
    missingAfter,
  }));
  return { artifacts: { file, summary, before, after, operations, columns: profiled }, risks };
}

const WORDING: Record<Operation["operation"], (operation: Operation) => string> = {
  drop_duplicates: () => "Dropped as duplicates",
  drop_column: ({ column }) => `Dropped the column ${column}`,
  fill_median: ({ column, value }) => `Filled ${column} with its median, ${value}`,
  fill_most_common: ({ column, value }) => `Filled ${column} with its most common value, ${value}`,
  escape_formulas: () => "Put ' before text that a spreadsheet would run as a formula",
};
