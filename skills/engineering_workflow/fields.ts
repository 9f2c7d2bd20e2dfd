import { z } from "zod";

const MOST_CRITERIA = 200;

export const text = z.string().trim().min(1);

export const project = text
  .optional()
  .describe("the folder of an existing project, which is copied; without it, the workspace's project or a new one");

export const request = text.max(100_000).describe("what to build or change: a sentence, or a whole issue");

export const out = text.optional().describe("a folder to write the result to, which may be the project's own");

const criterion = z.object({ id: text, text });
export type Criterion = z.output<typeof criterion>;

export const numbered = (items: readonly (string | Criterion)[]): Criterion[] =>
  items.map((item, index) => (typeof item === "string" ? { id: `AC${index + 1}`, text: item } : item));

export const criteria = z
  .array(z.union([text, criterion]))
  .max(MOST_CRITERIA)
  .describe("acceptance criteria; plain sentences are numbered AC1, AC2 and so on");

export const verdict = z.object({ id: text, verdict: z.enum(["met", "unmet", "uncheckable"]), reason: text });
export type Verdict = z.output<typeof verdict>;

export const checkFields = {
  lint: text.optional().describe("the static check; by default, Python and JavaScript syntax"),
  test: text
    .optional()
    .describe("the test command; by default, the project's npm test script, unittest or node --test"),
  smoke: text.optional().describe("a command that runs the program once, as a user would"),
  smokeOutput: text.optional().describe("a text that the smoke run must print"),
  refactor: z.boolean().optional().describe("behaviour stays the same, so no test has to fail on the original code"),
};

/** Keeps a model's or a user's words on their own line of a Markdown list or table. */
export const inline = (words: string): string => words.replace(/\s+/g, " ").replace(/[|<[]/g, "\\$&");
