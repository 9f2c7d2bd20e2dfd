import type { z } from "zod";
import type { StepContext } from "./context.js";
import type { Instruction } from "./instructions.js";

/** What the runtime needs of a skill. A plain class of this shape will do. */
export interface SkillDefinition {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType;
  readonly procedure: readonly string[];
  /** Default "1". A started run stays on its version. */
  readonly version?: string;
  readonly notFor?: readonly string[];
  readonly category?: string;
  readonly triggers?: readonly string[];
  readonly examples?: readonly string[];
  /** Names of the services or skills that it needs, or the classes of the skills that it calls. */
  readonly dependencies?: readonly (string | (new () => object))[];
  readonly output?: z.ZodType;
  /** Lint advice that doesn't apply to this skill, by rule, each with the reason. */
  readonly waivers?: Readonly<Record<string, string>>;
}

/** Extend this to have the compiler check that every step of `procedure` is a method. */
export abstract class Skill {
  abstract readonly name: string;
  abstract readonly description: string;
  abstract readonly input: z.ZodType;
  abstract readonly procedure: readonly (keyof this & string)[];
}

export type SkillClass = new () => SkillDefinition;

/** A class, or an instance for a skill whose constructor takes arguments. */
export type SkillSource = SkillClass | SkillDefinition;

/** Maps names to skill types. `skillwright sync` writes the file that augments it. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be augmented
export interface Skills {}

type Unwrapped<T> = T extends Instruction<infer Output> ? Output : T;

type OutputOf<S, Name> = S[Name & keyof S] extends (...args: never[]) => infer Returned
  ? Unwrapped<Awaited<Returned>>
  : never;

type StepsBefore<Steps, Name, Earlier = never> = Steps extends readonly [infer First, ...infer Rest]
  ? First extends Name
    ? Earlier
    : StepsBefore<Rest, Name, Earlier | First>
  : Earlier;

type Outputs<S, Names> = { [Name in Names & string]: OutputOf<S, Name> };

type Shape = { readonly input: z.ZodType; readonly procedure: readonly string[] };

/** The argument of step `Name`: the input, the earlier steps' outputs and the step's context. */
export type Step<S extends Shape, Name extends string> = { input: z.output<S["input"]> } & Outputs<
  S,
  StepsBefore<S["procedure"], Name>
> &
  Omit<StepContext, StepsBefore<S["procedure"], Name> & string>;

export type InputOf<S> = S extends { input: infer Input } ? z.input<Input> : unknown;

export type ArtifactsOf<S> = S extends { output: infer Output extends z.ZodType }
  ? z.output<Output>
  : S extends { terminate: unknown }
    ? OutputOf<S, "terminate"> extends { artifacts: infer Artifacts }
      ? Artifacts
      : Record<string, unknown>
    : S extends Shape
      ? Outputs<S, S["procedure"][number]>
      : Record<string, unknown>;
