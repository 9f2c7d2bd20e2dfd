import { isTotalsRow } from "skillwright/connectors";
import { type Column, isMissing } from "./column.js";
import { type DecimalMark, readNumber, writeNumber } from "./numbers.js";
import type { Profile } from "./profile.js";
import { keptRows, type Source } from "./source.js";
import { isStray } from "./sparse.js";

// An exact median needs every value, so a wide file takes its columns a few at a time.
const MOST_VALUES_HELD = 4_000_000;

/** What to do with one column. With none of these, it is copied. */
export interface Treatment {
  drop?: true;
  fill?: string;
  /** Why a column that would have been filled is not. */
  problem?: string;
}

/** `sparse` has a person's "keep", "drop" or "fill" for each mostly empty column. */
export async function chooseFills(
  source: Source,
  profile: Profile,
  sparse: Record<string, string>,
): Promise<Treatment[]> {
  const kept = profile.rows - profile.duplicates;
  const medians: Median[] = [];
  const treatments = profile.columns.map((column, at): Treatment => {
    const choice = Object.hasOwn(sparse, column.label) ? sparse[column.label] : "fill";
    if (choice === "drop" || isStray(column)) return { drop: true };
    if (choice === "keep" || column.missing === 0 || column.isEmpty) return {};
    if (column.kind === "category")
      return column.mostCommon ? { fill: column.mostCommon } : { problem: "it has too many different values" };
    if (column.kind !== "number") return {};
    if (column.marks.length === 0) return { problem: "some of its cells are not numbers" };
    medians.push(new Median(column, at, kept - column.missing));
    return {};
  });

  while (medians.length > 0) {
    const group = medians.splice(0, Math.max(1, Math.floor(MOST_VALUES_HELD / kept)));
    for await (const batch of keptRows(source, profile)) {
      for (const cells of batch)
        if (!isTotalsRow(cells)) for (const median of group) median.add(cells[median.at] ?? "");
    }
    for (const median of group) treatments[median.at] = median.treatment();
  }
  return treatments;
}

class Median {
  readonly at: number;
  readonly #column: Column;
  readonly #size: number;
  readonly #mark: DecimalMark;
  #values: Float64Array | undefined;
  #count = 0;
  #decimals = 0;
  #unit: string | undefined;
  #problem: string | undefined;

  constructor(column: Column, at: number, size: number) {
    this.at = at;
    this.#column = column;
    this.#size = size;
    this.#mark = column.marks[0] ?? ".";
  }

  add(cell: string): void {
    const number = isMissing(cell, this.#column) ? undefined : readNumber(cell, this.#mark);
    if (!number) return;
    if (this.#column.marks.length > 1 && /[.,]/.test(cell)) {
      this.#problem ??= `"${cell}" could have a decimal point or a decimal comma; set format.decimal`;
    }
    this.#unit ??= number.unit;
    if (number.unit !== this.#unit) this.#problem ??= `its numbers have different units, such as "${cell}"`;
    this.#decimals = Math.max(this.#decimals, number.decimals);
    this.#values ??= new Float64Array(this.#size);
    this.#values[this.#count++] = number.value;
  }

  treatment(): Treatment {
    if (this.#problem) return { problem: this.#problem };
    const values = this.#values?.subarray(0, this.#count).sort() ?? [];
    if (values.length === 0) return {};
    const value = ((values[(this.#count - 1) >> 1] ?? 0) + (values[this.#count >> 1] ?? 0)) / 2;
    // Whole numbers fit either mark, and that is so only in a file whose locale has the comma.
    const mark = this.#column.marks.at(-1) ?? ".";
    return { fill: writeNumber({ value, decimals: this.#decimals, unit: this.#unit ?? "#" }, mark) };
  }
}
