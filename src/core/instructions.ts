import type { z } from "zod";
import type { AgentTask } from "./agent.js";
import { SkillError } from "./errors.js";
import type { Risk } from "./result.js";
import type { ArtifactsOf, InputOf, SkillClass, SkillSource } from "./skill.js";
import type { Duration } from "./time.js";

const KIND = Symbol.for("skillwright.instruction");

/** What a step returns to have the engine do something. Later steps see the `Output`. */
export interface Instruction<Output> {
  readonly [KIND]: string;
  /** Carries the type only. */
  readonly "~output": Output;
}

export interface Decision<Answer extends z.ZodType = z.ZodType> {
  /** How to judge. It is part of the prompt's instructions, so keep users' text out of it. */
  criteria: string;
  /** What to judge. The model gets it marked as data. */
  evidence: unknown;
  answer: Answer;
  /** A rule's answer for when the model can't give one. Using it adds a risk. */
  fallback?: NoInfer<z.input<Answer>> | (() => NoInfer<z.input<Answer>> | Promise<NoInfer<z.input<Answer>>>);
  remember?: boolean;
}

export interface Ask<Answer extends z.ZodType = z.ZodType> {
  question: string;
  answer: Answer;
  /** When it passes, the run goes on with `default`, or fails if there is none. */
  deadline?: Duration | Date;
  default?: NoInfer<z.input<Answer>>;
}

export interface Call {
  children: { skill: SkillSource | string; input: unknown }[];
  /** Whether the output is a list of the children's artifacts, not one child's. */
  many: boolean;
  concurrency: number;
}

export interface Stop {
  status: "success" | "failed" | "cancelled";
  artifacts?: Record<string, unknown>;
  risks?: Risk[];
  error?: { code: string; message: string };
}

interface Bodies {
  decide: Decision;
  ask: Ask;
  call: Call;
  agent: AgentTask;
  stop: Stop;
  sendBack: { findings: string[] };
}

export type AnyInstruction = { [Kind in keyof Bodies]: { kind: Kind; body: Bodies[Kind] } }[keyof Bodies];

function instruct<Kind extends keyof Bodies>(kind: Kind, body: Bodies[Kind]): Instruction<never> {
  // A class of its own, so that one nested in a step's output is refused instead of stored as data.
  return new StepInstruction(kind, body) as unknown as Instruction<never>;
}

class StepInstruction {
  readonly [KIND]: string;
  readonly body: unknown;

  constructor(kind: string, body: unknown) {
    this[KIND] = kind;
    this.body = body;
  }
}

export function asInstruction(value: unknown): AnyInstruction | undefined {
  const { [KIND]: kind, body } = (value ?? {}) as Partial<StepInstruction>;
  return kind === undefined ? undefined : ({ kind, body } as AnyInstruction);
}

/** Asks the model. Allowed only in a `@decision` step. */
export function decide<Answer extends z.ZodType>(decision: Decision<Answer>): Instruction<z.output<Answer>> {
  return instruct("decide", decision);
}

/** Parks the run until a person answers. */
export function ask<Answer extends z.ZodType>(question: Ask<Answer>): Instruction<z.output<Answer>> {
  return instruct("ask", question);
}

/** Runs a bounded tool loop in a context of its own. */
export function agent<Answer extends z.ZodType>(task: AgentTask<Answer>): Instruction<z.output<Answer>> {
  return instruct("agent", task);
}

/** Ends the run early. */
export function stop(ending: Stop): Instruction<never> {
  return instruct("stop", ending);
}

/** Sends the run back to the step that this `@gate` names, which reads them as `findings`. */
export function sendBack(findings: string[]): Instruction<never> {
  return instruct("sendBack", { findings });
}

/** Runs a child skill and gives its artifacts. */
export function call<S extends SkillClass>(
  skill: S,
  input: InputOf<InstanceType<S>>,
): Instruction<ArtifactsOf<InstanceType<S>>>;
export function call(name: string, input: unknown): Instruction<Record<string, unknown>>;
/** Runs several calls side by side, 8 at a time by default, and gives their artifacts in order. */
export function call<const Calls extends readonly Instruction<unknown>[]>(
  calls: Calls,
  options?: { concurrency?: number },
): Instruction<{ -readonly [Index in keyof Calls]: Calls[Index]["~output"] }>;
export function call(target: SkillClass | string | readonly unknown[], second?: unknown): Instruction<unknown> {
  if (!Array.isArray(target)) {
    return instruct("call", {
      children: [{ skill: target as SkillClass, input: second }],
      many: false,
      concurrency: 1,
    });
  }
  const children = target.flatMap((item) => {
    const single = asInstruction(item);
    if (single?.kind === "call" && !single.body.many) return single.body.children;
    throw new SkillError("invalid_call", "call([...]) takes a list of call(skill, input) and nothing else.");
  });
  const { concurrency = 8 } = (second ?? {}) as { concurrency?: number };
  if (!(concurrency >= 1))
    throw new SkillError("invalid_call", `concurrency is ${concurrency}, but must be 1 or more.`);
  return instruct("call", { children, many: true, concurrency });
}
