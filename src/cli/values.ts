import { InvalidArgumentError } from "commander";
import { messageOf, SkillError } from "../core/errors.js";
import type { JsonSchema } from "../core/schema.js";

const YES_OR_NO: Record<string, boolean> = {
  y: true,
  yes: true,
  true: true,
  是: true,
  n: false,
  no: false,
  false: false,
  否: false,
};

/** The JSON types that a schema allows. */
export function typesOf(schema: JsonSchema): string[] {
  const branches = (schema.anyOf ?? schema.oneOf) as JsonSchema[] | undefined;
  return branches ? branches.flatMap(typesOf) : [schema.type ?? []].flat();
}

/** Reads what a person typed as the value that `schema` wants. What doesn't fit is left for validation to name. */
export function readTyped(text: string, schema: JsonSchema): unknown {
  if (schema.type === "string") return text;
  const types = typesOf(schema);
  const word = text.trim().toLowerCase();
  if (types.includes("boolean") && Object.hasOwn(YES_OR_NO, word)) return YES_OR_NO[word];
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    return text;
  }
  const type = parsed === null ? "null" : Array.isArray(parsed) ? "array" : typeof parsed;
  const fits = types.includes(type) || (type === "number" && types.includes("integer"));
  return fits || !types.includes("string") ? parsed : text;
}

/** Says in a person's words why typed text is no answer, where the schema's own words would be about types. */
export function adviceFor(value: unknown, schema: JsonSchema): string | undefined {
  if (schema.type === "boolean" && typeof value !== "boolean") return "Answer yes or no.";
  const wantsNumber = schema.type === "number" || schema.type === "integer";
  return wantsNumber && typeof value !== "number" ? "Answer with a number." : undefined;
}

export function parseJson(text: string, subject: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new SkillError("invalid_input", `${subject} is not JSON: ${messageOf(error)}`);
  }
}

/** A commander parser for counts. */
export function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}
