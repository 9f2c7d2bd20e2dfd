export type DecimalMark = "." | ",";

const spelling = (decimal: string, group: string): RegExp =>
  new RegExp(
    `^\\s*([-+−]?)(\\p{Sc} ?)?([-−]?)(?=${decimal}?\\d)(\\d*|[1-9]\\d{0,2}(?:(?:[${group} '’\u00a0\u202f]\\d{3})+|(?:,\\d\\d)+,\\d{3}))` +
      `(?:${decimal}(\\d+))?(?:[eE]([-+]?\\d{1,2}))?(\\s?[%\\p{Sc}元])?\\s*$`,
    "u",
  );

const SPELLINGS: Record<DecimalMark, RegExp> = { ".": spelling("\\.", ","), ",": spelling(",", ".") };

export interface SpeltNumber {
  value: number;
  decimals: number;
  /** The number's place among its symbols, as "$#" or "# %". */
  unit: string;
}

export function readNumber(cell: string, mark: DecimalMark): SpeltNumber | undefined {
  const parts = SPELLINGS[mark].exec(cell);
  if (!parts) return undefined;
  const [, sign, before = "", innerSign, whole = "", fraction = "", exponent = "0", after = ""] = parts;
  const size = Number(`${whole.replace(/\D/g, "") || 0}.${fraction}e${exponent}`);
  const negative = innerSign !== "" || sign === "-" || sign === "−";
  return {
    value: negative ? -size : size,
    decimals: Math.max(0, fraction.length - Number(exponent)),
    unit: `${before}#${after}`,
  };
}

export const isNumber = (cell: string, mark: DecimalMark): boolean => SPELLINGS[mark].test(cell);

/** Writes a median as its column writes numbers. Halfway between two of them, it takes one more decimal. */
export function writeNumber({ value, decimals, unit }: SpeltNumber, mark: DecimalMark): string {
  // A double holds 15 digits. Any more would show its rounding error.
  const fixed = (places: number): string =>
    Math.abs(value).toLocaleString("en", {
      useGrouping: false,
      maximumSignificantDigits: 15,
      maximumFractionDigits: places,
      roundingPriority: "lessPrecision",
    } as object);
  return (value < 0 ? "-" : "") + unit.replace("#", () => fixed(Math.min(decimals + 1, 20)).replace(".", mark));
}
