import type { Catalog } from "../core/catalog.js";
import type { StepPolicy } from "../core/decorators.js";
import { type JsonSchema, toJsonSchema } from "../core/schema.js";
import { requireSkill } from "./start.js";

export interface SkillDescription {
  name: string;
  version: string;
  versions: readonly string[];
  description: string;
  input: JsonSchema;
  output?: JsonSchema;
  steps: ({ name: string } & StepPolicy)[];
}

export async function describeSkill(catalog: Catalog, name: string, wanted?: string): Promise<SkillDescription> {
  const { version, definition, steps } = await requireSkill(catalog, name, wanted);
  return {
    name,
    version,
    versions: await catalog.versions(name),
    description: definition.description,
    input: toJsonSchema(definition.input),
    output: definition.output && toJsonSchema(definition.output, "output"),
    steps: steps.map((step) => ({ name: step.name, ...step.policy })),
  };
}
