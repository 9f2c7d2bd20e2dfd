import type { Dialect } from "./database.js";

export const experienceTables = (_dialect: Dialect): string => "";
