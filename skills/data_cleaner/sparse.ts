import { z } from "zod";
import type { Column } from "./column.js";
import type { Profile } from "./profile.js";

const SPARSE_ABOVE = 0.6;

const missingRate = ({ rows, duplicates }: Profile, column: Column): number =>
  Math.max(column.missingBefore / rows, column.missing / (rows - duplicates));

/** A separator at the end of each line makes a column with no name and no values. It is no data to ask about. */
export const isStray = (column: Column): boolean => column.name === "" && column.isEmpty;

export function sparseColumns(profile: Profile): Column[] {
  return profile.columns.filter((column) => missingRate(profile, column) > SPARSE_ABOVE && !isStray(column));
}

export function sparseQuestion(
  profile: Profile,
  sparse: Column[],
): { question: string; answer: z.ZodType<Record<string, string>> } {
  const describe = (column: Column): string =>
    `${column.label} (${Math.round(missingRate(profile, column) * 100)}% missing)`;
  const choices = (column: Column): z.ZodType<string> => {
    const canFill = column.kind === "number" || column.kind === "category";
    return z.enum(canFill ? ["keep", "drop", "fill"] : ["keep", "drop"]).describe(describe(column));
  };
  return {
    question: `In ${profile.name}, these columns are mostly empty: ${sparse.map(describe).join(", ")}. Keep each as it is, drop it, or fill it?`,
    answer: z.object(Object.fromEntries(sparse.map((column) => [column.label, choices(column)]))),
  };
}
