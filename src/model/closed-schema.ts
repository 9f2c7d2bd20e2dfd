import type { JsonSchema } from "../core/schema.js";

const FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"];
const MOST_NODES = 5000;

export interface ClosedSchema {
  schema: JsonSchema;
  optionalFields: number;
  unions: number;
}

/**
 * `root` in the subset of JSON Schema that constrained decoding takes. Bounds and patterns move into
 * descriptions, for zod to check afterwards. Gives undefined where the subset would change what can
 * be answered: for records, tuples, open values and recursion.
 */
export function closeSchema(root: JsonSchema): ClosedSchema | undefined {
  const counts = { optionalFields: 0, unions: 0 };
  let nodes = 0;
  let fits = true;
  const giveUp = (): JsonSchema => {
    fits = false;
    return {};
  };

  const close = (node: unknown, refs: readonly string[]): JsonSchema => {
    if (!fits || typeof node !== "object" || ++nodes > MOST_NODES) return giveUp();
    const { $ref, $defs: _, ...own } = node as JsonSchema;
    if ($ref) {
      const target = root.$defs?.[$ref.replace("#/$defs/", "")];
      return target && !refs.includes($ref) ? close({ ...target, ...own }, [...refs, $ref]) : giveUp();
    }
    const { type, anyOf, oneOf, properties, required, additionalProperties, items, ...rest } = own;
    const { enum: choices, const: constant, format, description, ...bounds } = rest;
    const variants = anyOf ?? oneOf;
    if (rest.allOf || rest.not || rest.prefixItems || rest.propertyNames || additionalProperties) return giveUp();
    if (!type && !variants && !choices && constant === undefined) return giveUp();
    if (variants || Array.isArray(type)) counts.unions++;

    const known = FORMATS.includes(format ?? "");
    const hints = Object.entries({ ...bounds, ...(known ? { pattern: undefined } : { format }) })
      .filter(([, value]) => value !== undefined && Math.abs(Number(value)) !== Number.MAX_SAFE_INTEGER)
      .map(([keyword, value]) => `${keyword}: ${JSON.stringify(value)}`);
    const described = [description, hints.length > 0 && `(${hints.join(", ")})`].filter(Boolean).join(" ") || undefined;
    if (variants) return { anyOf: variants.map((variant) => close(variant, refs)), description: described };

    const closed = { type, enum: choices, const: constant, format: known ? format : undefined, description: described };
    if (type === "array") return { ...closed, items: close(items, refs) };
    if (type !== "object") return closed;
    const fields = Object.entries(properties ?? {}).map(([name, field]) => [name, close(field, refs)]);
    counts.optionalFields += fields.length - (required?.length ?? 0);
    return { ...closed, properties: Object.fromEntries(fields), required: required ?? [], additionalProperties: false };
  };

  const schema = close(root, []);
  return fits ? { schema, ...counts } : undefined;
}

/** For a model that is not shown the schema any other way. */
export function withSchemaInWords(system: string, schema: JsonSchema): string {
  return `${system}\n\nReply with one JSON object and nothing else. It must fit this JSON Schema:\n${JSON.stringify(schema)}`;
}
