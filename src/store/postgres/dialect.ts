import type { Dialect } from "../database.js";

export const dialect: Dialect = {
  name: "postgres",
  now: "CAST(date_part('epoch', now()) * 1000 AS BIGINT)",
  list: "(SELECT json_array_elements_text(CAST(? AS json)))",
  lockRows: "FOR SHARE",
  bytes: "BYTEA",
};
