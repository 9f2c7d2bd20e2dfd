import type { Statement } from "./database.js";

/** A condition, with its parameters, on each column whose value is given. */
export function whereEqual(columns: Record<string, string | undefined>): Statement {
  const given = Object.entries(columns).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return [given.map(([column]) => `${column} = ?`).join(" AND ") || "TRUE", ...given.map(([, value]) => value)];
}
