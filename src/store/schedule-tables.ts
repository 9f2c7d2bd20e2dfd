import type { Dialect } from "./database.js";

export const scheduleTables = (_dialect: Dialect): string => "";
