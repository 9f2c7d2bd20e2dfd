import { readTyped, typesOf } from "../../cli/values.js";
import { toJson } from "../../core/json.js";
import type { JsonSchema } from "../../core/schema.js";

/** How one part of a schema is asked for. Drawing a form and reading it both go by this. */
export type Field = { name: string; key: string; schema: JsonSchema; required: boolean; nullable: boolean } & (
  | { kind: "group"; fields: Field[] }
  | { kind: "choice" | "choices"; options: unknown[] }
  | { kind: "lines"; item: JsonSchema }
  | { kind: "typed" }
);

export function fieldOf(given: JsonSchema, name = "value", key = "", required = true): Field {
  const branches = (given.anyOf ?? []).filter((branch) => branch.type !== "null");
  const { anyOf: _, ...outer } = given;
  const schema = branches.length === 1 ? { ...branches[0], ...outer } : given;
  const common = { name, key, schema, required, nullable: typesOf(given).includes("null") };
  const options = optionsOf(schema);
  if (options) return { ...common, kind: "choice", options };
  if (schema.properties) {
    const fields = Object.entries(schema.properties as Record<string, JsonSchema>).map(([part, each]) =>
      fieldOf(each, `${name}/${encodeURIComponent(part)}`, part, schema.required?.includes(part) ?? false),
    );
    return { ...common, kind: "group", fields };
  }
  const item = schema.type === "array" && !schema.prefixItems ? (schema.items as JsonSchema | undefined) : undefined;
  const itemOptions = item && optionsOf(item);
  if (itemOptions) return { ...common, kind: "choices", options: itemOptions };
  if (item && /^(string|number|integer)$/.test(String(item.type))) return { ...common, kind: "lines", item };
  return { ...common, kind: "typed" };
}

function optionsOf(schema: JsonSchema): unknown[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  if (schema.enum) return schema.enum;
  if (schema.type === "boolean") return [true, false];
  const branches = schema.anyOf?.map((branch) => (branch.type === "null" ? [] : optionsOf(branch)));
  return branches?.every(Boolean) ? branches.flat() : undefined;
}

/** The value that a posted form gives. What doesn't fit is left for the runtime's validation to name. */
export function readField(field: Field, form: URLSearchParams): unknown {
  const value = readGiven(field, form);
  if (value !== undefined || !field.required) return value;
  if (field.nullable) return null;
  if (field.kind === "group") return Object.fromEntries(partsOf(field.fields, form));
  return field.schema.type === "array" ? [] : field.kind === "typed" && field.schema.type === "string" ? "" : undefined;
}

const partsOf = (fields: Field[], form: URLSearchParams): [string, unknown][] =>
  fields.map((part): [string, unknown] => [part.key, readField(part, form)]).filter(([, value]) => value !== undefined);

/** Undefined if the field was left empty. */
function readGiven(field: Field, form: URLSearchParams): unknown {
  if (field.kind === "group") {
    const touched = field.fields.some((part) => readGiven(part, form) !== undefined);
    return touched ? Object.fromEntries(partsOf(field.fields, form)) : undefined;
  }
  const text = (form.get(field.name) ?? "").replaceAll("\r\n", "\n");
  if (text.trim() === "") return undefined;
  switch (field.kind) {
    case "choice":
      return readTyped(text, {});
    case "choices":
      return form.getAll(field.name).map((each) => readTyped(each, {}));
    case "lines":
      return text.split("\n").flatMap((line) => (line.trim() === "" ? [] : [readTyped(line.trim(), field.item)]));
    case "typed":
      // The box looks like one line, so people press Enter after a file's name.
      return readTyped(/^([^\n]+)\n+$/.exec(text)?.[1] ?? text, field.schema);
  }
}

/** What a form would post to give `value`, for filling it in beforehand. */
export function toTyped(field: Field, value: unknown): [string, string][] {
  if (value === undefined || value === null) return [];
  switch (field.kind) {
    case "group":
      return field.fields.flatMap((part) => toTyped(part, (value as Record<string, unknown>)[part.key]));
    case "choice":
      return [[field.name, toJson(value)]];
    case "choices":
      return [value].flat().map((each) => [field.name, toJson(each)]);
    case "lines":
      return [[field.name, [value].flat().join("\n")]];
    case "typed":
      return [[field.name, typeof value === "string" ? value : toJson(value, 2)]];
  }
}
