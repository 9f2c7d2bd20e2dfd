import { policyOf, type StepPolicy } from "./decorators.js";
import { messageOf, SkillError } from "./errors.js";
import type { SkillDefinition, SkillSource } from "./skill.js";

const MAX_STEPS = 1000;
const RESERVED_STEP_NAMES = ["input", "terminate", "constructor", "then"];

export type StepMethod = (context: object) => unknown;

export interface LoadedStep {
  name: string;
  method: StepMethod;
  policy: StepPolicy;
}

/** A checked skill. Its steps are fixed here, so nothing can change them during a run. */
export interface LoadedSkill {
  name: string;
  version: string;
  definition: SkillDefinition;
  procedure: readonly string[];
  steps: readonly LoadedStep[];
  terminate?: LoadedStep;
  /** The names of the services and skills in `dependencies`. */
  needs: readonly string[];
  /** The classes in `dependencies`. */
  children: readonly SkillSource[];
}

const loaded = new WeakMap<SkillSource, LoadedSkill>();

export function loadSkill(source: SkillSource): LoadedSkill {
  const skill = loaded.get(source) ?? check(instantiate(source));
  loaded.set(source, skill);
  return skill;
}

function instantiate(source: SkillSource): SkillDefinition {
  if (typeof source === "object" && source !== null) return source;
  try {
    return new source();
  } catch (cause) {
    throw new SkillError("invalid_skill", `Could not make a skill from ${source?.name ?? source}: ${messageOf(cause)}`);
  }
}

function check(definition: SkillDefinition): LoadedSkill {
  const { name, description, input, output, procedure, version = "1", dependencies = [] } = definition;
  const refuse = (problem: string): never => {
    throw new SkillError("invalid_skill", `Skill ${name ?? definition.constructor?.name}: ${problem}`);
  };
  if (typeof name !== "string" || !/^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,127}$/u.test(name)) {
    refuse('`name` must be 1 to 128 letters, digits, "_", "-" or ".".');
  }
  if (typeof description !== "string" || description.trim() === "") refuse("`description` must say when to use it.");
  if (typeof version !== "string" || version === "") refuse('`version` must be a string, such as "2".');
  if (typeof input?.safeParse !== "function") refuse("`input` must be a zod schema.");
  if (output && typeof output.safeParse !== "function") refuse("`output` must be a zod schema.");
  if (!Array.isArray(dependencies)) refuse("`dependencies` must be a list.");
  if (!Array.isArray(procedure) || procedure.length === 0 || procedure.length > MAX_STEPS) {
    refuse(`\`procedure\` must list 1 to ${MAX_STEPS} step names.`);
  }

  const loadStep = (stepName: string): LoadedStep => {
    const method: unknown = Reflect.get(definition, stepName);
    if (typeof method !== "function") return refuse(`the step "${stepName}" is not a method.`);
    return { name: stepName, method: method.bind(definition), policy: policyOf(definition, stepName) };
  };
  const steps = procedure.map((stepName: string, position: number) => {
    if (RESERVED_STEP_NAMES.includes(stepName)) refuse(`"${stepName}" cannot be a step of \`procedure\`.`);
    if (procedure.indexOf(stepName) !== position) refuse(`the step "${stepName}" is listed twice.`);
    const step = loadStep(stepName);
    const backTo = step.policy.gate?.backTo;
    if (backTo !== undefined && !procedure.slice(0, position).includes(backTo)) {
      refuse(`the gate "${stepName}" goes back to "${backTo}", which is not an earlier step.`);
    }
    return step;
  });

  return {
    name,
    version,
    definition: Object.freeze(definition),
    procedure: Object.freeze(procedure),
    steps,
    terminate: "terminate" in definition ? loadStep("terminate") : undefined,
    needs: dependencies.filter((dependency) => typeof dependency === "string"),
    children: dependencies.filter((dependency) => typeof dependency !== "string") as SkillSource[],
  };
}
