import { readFileSync } from "node:fs";
import { join } from "node:path";

/** Each set's name, and the k of its recall@k. */
export const SETS = { toole: 10, "toole-examples": 10, clinc150: 10, "seal-tools": 10, "crosswoz-zh": 1 };

/** `dir` holds skills.jsonl, with one entry a line, and queries.jsonl, with `{ query, expect }`. */
export function readSet(dir) {
  const lines = (file) =>
    readFileSync(join(dir, file), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const queries = lines("queries.jsonl");
  return {
    skills: lines("skills.jsonl"),
    queries: queries.filter(({ expect }) => expect),
    outOfScope: queries.filter(({ expect }) => !expect),
  };
}

export function recall(shortlister, queries, k) {
  const found = queries.filter(({ query, expect }) =>
    shortlister.shortlist(query, k).some(({ name }) => name === expect),
  );
  return (100 * found.length) / queries.length;
}
