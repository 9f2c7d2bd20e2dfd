import { z } from "zod";
import { SkillError } from "./errors.js";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The JSON Schema of what `schema` accepts (or gives). Parts that JSON can't say are left open. */
export function toJsonSchema(schema: z.ZodType, io: "input" | "output" = "input"): JsonSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return JSON.parse(JSON.stringify(json));
}

export function describeIssues(error: z.ZodError, most = 8): string {
  const lines = error.issues.slice(0, most).map((issue) => describeIssue(issue, []));
  if (error.issues.length > most) lines.push(`and ${error.issues.length - most} more`);
  return lines.join("; ");
}

function describeIssue(issue: z.core.$ZodIssue, above: PropertyKey[]): string {
  const path = [...above, ...issue.path];
  // Zod says only "Invalid input" of a union, so its branches' reasons are given instead.
  const branches =
    issue.code === "invalid_union" && issue.message === "Invalid input"
      ? issue.errors.flatMap((each) => each.slice(0, 1))
      : [];
  const telling = branches.find((each) => each.code !== "invalid_type" || each.path.length > 0);
  if (telling && telling.code !== "invalid_value") return describeIssue(telling, path);
  const reasons = branches.length > 0 ? branches.map(({ message }) => message) : [issue.message];
  const text = reasons.every((reason) => reason.endsWith("received undefined"))
    ? "is required"
    : [...new Set(reasons)].join(", or ");
  return path.length > 0 ? `${z.core.toDotPath(path)}: ${text}` : text;
}

/** Parses `value`, or throws a SkillError that starts with `subject` and names each wrong field. */
export function parseOrThrow<T>(schema: z.ZodType<T>, value: unknown, code: string, subject: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new SkillError(code, `${subject}: ${describeIssues(parsed.error)}`);
}
