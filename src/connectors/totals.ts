/** Whether a row is a spreadsheet's line of totals, going by its first cell that isn't empty. */
export function isTotalsRow(cells: readonly string[]): boolean {
  const label = cells.find((cell) => cell !== "") ?? "";
  return label.length < 16 && /^\s*((grand |sub-?)?totals?|sum|summe|gesamt|合计|总计|小计)\s*[:：]?\s*$/i.test(label);
}
