import { z } from "zod";
import { SkillError } from "../core/errors.js";
import { describeIssues, type JsonSchema } from "../core/schema.js";

const NOT_JSON: Record<string, string> = {
  date: "z.iso.datetime() or z.coerce.date()",
  bigint: "z.int()",
  map: "z.record()",
  set: "z.array()",
  file: "z.string()",
};
const MOST_MENDING_ROUNDS = 8;

/** The JSON Schema of something that a model must write. Refuses a schema that no JSON could satisfy. */
export function schemaForModel(schema: z.ZodType, subject: string): JsonSchema {
  const {
    $schema: _,
    $ref,
    ...json
  } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema, path }) {
      const { type, coerce } = zodSchema._zod.def as { type: string; coerce?: boolean };
      if (!(type in NOT_JSON)) return;
      if (coerce) {
        Object.assign(jsonSchema, type === "date" ? { type: "string", format: "date-time" } : { type: "integer" });
        return;
      }
      const field = path.filter((_part, index) => path[index - 1] === "properties").join(".");
      const message = `${subject} has a ${type} at "${field}", but a model writes only JSON. Use ${NOT_JSON[type]}.`;
      throw new SkillError("invalid_schema", message);
    },
  });
  // A schema with an id comes as a bare reference, and providers want an object at the top.
  return JSON.parse(JSON.stringify({ ...json.$defs?.[$ref?.replace("#/$defs/", "") ?? ""], ...json }));
}

export type Checked<T> = { ok: true; value: T; json: unknown } | { ok: false; problem: string };

/** Checks what a model wrote. A choice that is wrong only in its letter case is mended, in a copy. */
export async function check<T>(schema: z.ZodType<T>, written: unknown): Promise<Checked<T>> {
  const holder = { json: structuredClone(written) };
  for (let round = 0; ; round++) {
    const parsed = await schema.safeParseAsync(holder.json);
    if (parsed.success) return { ok: true, value: parsed.data, json: holder.json };
    if (round === MOST_MENDING_ROUNDS || !mendCase(holder, ["json"], parsed.error.issues)) {
      return { ok: false, problem: describeIssues(parsed.error) };
    }
  }
}

function mendCase(root: object, base: PropertyKey[], issues: readonly z.core.$ZodIssue[]): boolean {
  const mended = issues.map((issue) => {
    const path = [...base, ...issue.path];
    if (issue.code === "invalid_union" && issue.errors.some((variant) => mendCase(root, path, variant))) return true;
    const { values, options } = issue as { values?: unknown[]; options?: unknown[] };
    const key = path.at(-1) as PropertyKey;
    const parent: object = Object(path.slice(0, -1).reduce((at, part) => Reflect.get(Object(at), part), root));
    const wrong: unknown = Reflect.get(parent, key);
    if (typeof wrong !== "string") return false;
    const [match, ...others] = (values ?? options ?? []).filter(
      (choice) => typeof choice === "string" && choice.toLowerCase() === wrong.toLowerCase(),
    );
    return match !== undefined && match !== wrong && others.length === 0 && Reflect.set(parent, key, match);
  });
  return mended.includes(true);
}
