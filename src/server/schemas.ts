import type { JsonSchema } from "../core/schema.js";

/** A schema that is to stand at `pointer` in a larger document, with its own references following it there. */
export function placedAt(pointer: string, schema: JsonSchema): JsonSchema {
  return JSON.parse(JSON.stringify(schema), (key, value) =>
    key === "$ref" && typeof value === "string" && value.startsWith("#") ? pointer + value.slice(1) : value,
  );
}

export const TEXT = { type: "string" } as const;

export const objectOf = (properties: Record<string, JsonSchema>, ...required: string[]): JsonSchema => ({
  type: "object",
  properties,
  ...(required.length > 0 && { required }),
});

export const STATUSES = ["queued", "running", "need_human_input", "success", "failed", "cancelled"] as const;

export const ERROR: JsonSchema = objectOf({ code: TEXT, message: TEXT, step: TEXT }, "code", "message");

export const RESULT: JsonSchema = objectOf(
  {
    runId: TEXT,
    status: { type: "string", enum: [...STATUSES] },
    artifacts: { type: "object" },
    risks: {
      type: "array",
      items: objectOf(
        { code: TEXT, severity: { type: "string", enum: ["low", "medium", "high"] }, message: TEXT },
        "code",
        "severity",
        "message",
      ),
    },
    question: objectOf(
      { id: TEXT, runId: TEXT, step: TEXT, text: TEXT, schema: { type: "object" }, deadline: TEXT },
      "id",
      "text",
      "schema",
    ),
    error: ERROR,
  },
  "runId",
  "status",
  "artifacts",
  "risks",
);

/** Only a successful run's artifacts are bound to the skill's `output`. */
export function resultWith(artifacts: JsonSchema): JsonSchema {
  return { ...RESULT, if: objectOf({ status: { not: { const: "success" } } }), else: objectOf({ artifacts }) };
}
