import { z } from "zod";

const Kind = z.enum(["number", "category", "identifier", "date", "text"]);
export type Kind = z.infer<typeof Kind>;

export const Input = z.strictObject({
  source: z.string().trim().min(1).describe("A CSV, TSV or xlsx file. It is never changed."),
  output: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe("A new .csv, .tsv or .xlsx file. Default: NAME.cleaned beside the source."),
  kinds: z.record(z.string(), Kind).optional().describe("What a column holds, where the profile has it wrong"),
  sparseColumns: z.enum(["ask", "keep", "drop"]).default("ask").describe("For a column that is over 60% missing"),
  format: z
    .strictObject({
      encoding: z.string().optional(),
      separator: z.string().optional(),
      sheet: z.string().optional(),
      decimal: z.enum([".", ","]).optional(),
      missing: z.array(z.string()).optional().describe("Words that mean an empty cell"),
    })
    .default({})
    .describe("How the source is written, where that can't be told from it"),
});
export type Input = z.infer<typeof Input>;

const Figures = z.object({
  rows: z.number(),
  columns: z.number(),
  missingCells: z.number(),
  missingRate: z.number(),
  duplicateRows: z.number(),
  duplicateRate: z.number(),
});

export const Output = z.object({
  file: z.string(),
  summary: z.string(),
  before: Figures,
  after: Figures,
  operations: z.array(
    z.object({
      operation: z.enum(["drop_duplicates", "drop_column", "fill_median", "fill_most_common", "escape_formulas"]),
      column: z.string().optional(),
      value: z.string().optional(),
      rows: z.number(),
    }),
  ),
  columns: z.array(z.object({ name: z.string(), kind: Kind, missingRate: z.number(), missingAfter: z.number() })),
});
export type Output = z.infer<typeof Output>;
