import { z } from "zod";
import { SkillError } from "./errors.js";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The JSON Schema of what `schema` accepts (or gives). Parts that JSON can't say are left open. */
export function toJsonSchema(schema: z.ZodType, io: "input" | "output" = "input"): JsonSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return JSON.parse(JSON.stringify(json));
}

export function describeIssues(error: z.ZodError, most = 8): string {
  const lines = error.issues
    .slice(0, most)
    .map((issue) => (issue.path.length > 0 ? `${z.core.toDotPath(issue.path)}: ${issue.message}` : issue.message));
  if (error.issues.length > most) lines.push(`and ${error.issues.length - most} more`);
  return lines.join("; ");
}

/** Parses `value`, or throws a SkillError that starts with `subject` and names each wrong field. */
export function parseOrThrow<T>(schema: z.ZodType<T>, value: unknown, code: string, subject: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new SkillError(code, `${subject}: ${describeIssues(parsed.error)}`);
}
