import type { LoadedSkill } from "../core/load-skill.js";
import { toJsonSchema } from "../core/schema.js";

const NAME = "[\\p{L}_$][\\p{L}\\p{N}_$]*";
const COMMENTS_AND_STRINGS = /\/\*[\s\S]*?\*\/|(?<![:\\])\/\/.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g;

/** A configuration option is an input field that a caller may leave out. */
export function optionsOf({ definition }: LoadedSkill): string[] {
  const { properties = {}, required = [] } = toJsonSchema(definition.input);
  return Object.keys(properties).filter((name) => !required.includes(name));
}

/**
 * What later steps take from earlier ones, read from the methods' source so that no run is needed: each field
 * that is picked from an output, or the output itself where none is. `terminate` only reports, and doesn't count.
 */
export function passedFields({ definition, procedure }: LoadedSkill): string[] {
  const sources = procedure.map((step) => String(Reflect.get(definition, step)).replace(COMMENTS_AND_STRINGS, ""));
  return procedure.flatMap((step, position) => {
    const later = sources.slice(position + 1).join("\n");
    const name = `(?<![\\p{L}\\p{N}_$])${step.replace(/[^\p{L}\p{N}_]/gu, "\\W")}(?![\\p{L}\\p{N}_$])`;
    const found = (pattern: string): string[] =>
      [...later.matchAll(new RegExp(pattern, "gu"))].map((match) => match[1] ?? "");
    const read = found(`${name}\\??\\.(${NAME})(?![\\p{L}\\p{N}_$(])`).filter(
      (field) => field !== "length" && field !== "size",
    );
    const unpacked = [
      ...found(`${name}\\s*:\\s*\\{([^{}]*)\\}`),
      ...found(`\\{([^{}]*)\\}\\s*=\\s*(?:${NAME}\\.)?${name}`),
    ].flatMap((list) => list.split(",").flatMap((item) => item.trim().match(new RegExp(`^${NAME}`, "u")) ?? []));
    const fields = [...new Set([...read, ...unpacked])].map((field) => `${step}.${field}`);
    return fields.length > 0 || found(name).length === 0 ? fields : [step];
  });
}
