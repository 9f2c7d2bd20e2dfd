import type { Context } from "hono";
import { z } from "zod";
import { parseJson } from "../../cli/values.js";
import { parseOrThrow } from "../../core/schema.js";
import { STATUSES } from "../schemas.js";

const name = z.string().min(1).max(512).optional();
const flag = (preset: boolean, meaning: string) => z.stringbool().default(preset).describe(meaning);

export const SkillsQuery = z.strictObject({ profile: name });
export const SkillQuery = z.strictObject({ version: name });
export const WaitQuery = z.strictObject({
  wait: flag(true, "With false, leave the run to a worker and reply at once."),
});
export const ReportQuery = z.strictObject({ outputs: flag(false, "Include each step's output.") });
export const RunsQuery = z.strictObject({
  skill: name,
  status: z.enum(STATUSES).optional(),
  tenant: name,
  parentId: name,
  before: name.describe("The `next` of the previous page."),
  limit: z.coerce.number().int().min(1).max(500).default(50),
});

export const RouteRequest = z.strictObject({ request: z.string().min(1), profile: name });
export const AnswerRequest = z.strictObject({
  value: z.unknown().nonoptional("Give the answer as `value`"),
  question: name.describe("The question's id, so that the answer cannot go to a later question."),
  by: name.describe("Who answered, for the run's report."),
});

export function queryOf<T>(c: Context, schema: z.ZodType<T>): T {
  return parseOrThrow(schema, c.req.query(), "invalid_request", "The query is invalid");
}

export async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const body = parseJson((await c.req.text()) || "{}", "The body");
  return parseOrThrow(schema, body, "invalid_request", "The body is invalid");
}
