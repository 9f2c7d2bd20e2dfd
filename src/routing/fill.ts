import { z } from "zod";
import type { LoadedSkill } from "../core/load-skill.js";
import { describeIssues, type JsonSchema, toJsonSchema } from "../core/schema.js";
import type { Environment } from "../engine/environment.js";
import { judge } from "../model/judge.js";
import type { PendingRequest } from "./types.js";

type Fields = Record<string, unknown>;

/** A skill's input as named fields. An input that is no object is the single field `input`. */
export class InputForm {
  readonly #skill: LoadedSkill;
  readonly #schema: JsonSchema;
  readonly #isObject: boolean;

  constructor(skill: LoadedSkill) {
    this.#skill = skill;
    const schema = toJsonSchema(skill.definition.input);
    this.#isObject = schema.properties !== undefined;
    const { $defs, ...single } = schema;
    this.#schema = this.#isObject ? schema : { type: "object", properties: { input: single }, $defs };
  }

  inputFrom(fields: Fields): unknown {
    return this.#isObject ? fields : fields.input;
  }

  /** Has the model read the fields that aren't `known` from the request. Without a model, none is read. */
  async fill(env: Environment, request: string, known: Fields, signal?: AbortSignal): Promise<Fields> {
    const open = Object.keys(this.#schema.properties ?? {}).filter((name) => known[name] === undefined);
    if (open.length === 0) return known;
    const criteria = [
      `The request is for the skill ${this.#skill.name}, whose input has this JSON Schema:`,
      JSON.stringify(this.#schema),
      "List the fields that the request gives a value for, each value as JSON text.",
      "Copy names and paths exactly. Leave out every other field: never guess or invent a value.",
      `Today is ${env.clock.now().toISOString().slice(0, 10)} (UTC).`,
    ].join("\n");
    // Structured output can't express every input schema, but it can always express a list of pairs.
    const answer = z.object({ fields: z.array(z.object({ name: z.enum(open), json: z.string() })) });
    const verdict = await judge(env.model, {
      model: env.model.nameFor("decision"),
      criteria,
      evidence: request,
      answer,
      signal,
    });
    const read = verdict.ok ? verdict.value.fields.map(({ name, json }) => [name, this.#valueOf(name, json)]) : [];
    return { ...known, ...Object.fromEntries(read) };
  }

  /** What to ask a person for, if the fields aren't yet a valid input. */
  async question(fields: Fields): Promise<PendingRequest["question"] | undefined> {
    const { error } = await this.#skill.definition.input.safeParseAsync(this.inputFrom(fields));
    if (!error) return undefined;
    const all = Object.entries(this.#schema.properties ?? {});
    const wrong = all.filter(([name]) => error.issues.some(({ path }) => path[0] === name));
    // A rule across fields names none of them, so any may be the one to give.
    const properties = Object.fromEntries(wrong.length > 0 ? wrong : all);
    const required = wrong.map(([name]) => name);
    const onlyAbsent = wrong.length > 0 && required.every((name) => fields[name] === undefined);
    const need = onlyAbsent ? required.join(", ") : `other input. ${describeIssues(error).replace(/\.$/, "")}`;
    const { $defs } = this.#schema;
    return {
      text: `${this.#skill.name} needs ${need}.`,
      schema: { type: "object", properties, required, ...($defs && { $defs }) },
    };
  }

  #valueOf(name: string, json: string): unknown {
    const wantsText = (this.#schema.properties?.[name] as JsonSchema | undefined)?.type === "string";
    try {
      const value: unknown = JSON.parse(json);
      if (value === null) return undefined;
      return wantsText && typeof value !== "string" ? json : value;
    } catch {
      return json;
    }
  }
}
