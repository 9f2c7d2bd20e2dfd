/** JSON for the edges and for prompts. Stored values that JSON lacks become their nearest JSON form. */
export function toJson(value: unknown, indent = 0): string {
  return JSON.stringify(value, nearestJson, indent) ?? "null";
}

function nearestJson(this: Record<string, unknown>, key: string, value: unknown): unknown {
  if (typeof value === "bigint") return value.toString();
  if (typeof value !== "object") return value;
  // A Buffer's own toJSON has already been applied to `value`.
  const original = this[key];
  if (original instanceof Uint8Array) return Buffer.from(original).toString("base64");
  if (value instanceof Set) return [...value];
  if (value instanceof Map)
    return [...value.keys()].every((each) => typeof each === "string") ? Object.fromEntries(value) : [...value];
  return value;
}
