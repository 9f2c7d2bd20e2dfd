import "reflect-metadata";
import { SkillError } from "./errors.js";
import { type Duration, toMilliseconds } from "./time.js";

export interface StepOptions {
  /** How many more times a step that throws or times out is tried. Default 0. */
  retries?: number;
  /** The wait before the first retry. It doubles each time, up to a minute. Default 200 ms. */
  backoff?: Duration;
  /** The limit for each attempt. Default none. */
  timeout?: Duration;
}

export interface DecisionOptions {
  model?: string;
  /** From 0, the default, to 0.2. */
  temperature?: number;
  /** Samples taken side by side. Without a majority, a person is asked. Default 1. */
  votes?: number;
  /** `false` asks the model every time, even for a question that it has answered. */
  remember?: boolean;
}

export interface GateOptions {
  /** The earlier step that `sendBack` returns to. */
  backTo: string;
  /** How often the gate may send the run back before a person is asked. */
  times: number;
}

export interface StepPolicy {
  retries: number;
  backoffMs: number;
  timeoutMs?: number;
  decision?: DecisionOptions;
  gate?: GateOptions;
}

/** Works as a standard and as a legacy decorator. Plain JavaScript calls it as `(prototype, name)`. */
export interface StepDecorator {
  (method: (...args: never[]) => unknown, context: ClassMethodDecoratorContext): void;
  (prototype: object, name: string, descriptor?: PropertyDescriptor): void;
}

const MAX_TEMPERATURE = 0.2;
// setTimeout fires at once for anything longer.
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export function step({ retries = 0, backoff = 200, timeout }: StepOptions = {}, ...misplaced: never[]): StepDecorator {
  requireBrackets("step", misplaced);
  requireWhole("@step retries", retries, 0, 100);
  const timeoutMs = timeout === undefined ? undefined : Math.ceil(toMilliseconds(timeout));
  if (timeoutMs !== undefined) requireWhole("@step timeout, in milliseconds,", timeoutMs, 1, MAX_TIMEOUT_MS);
  return decorator("step", { retries, backoffMs: toMilliseconds(backoff), timeoutMs });
}

export function decision(options: DecisionOptions = {}, ...misplaced: never[]): StepDecorator {
  requireBrackets("decision", misplaced);
  const { temperature = 0, votes = 1 } = options;
  if (!(temperature >= 0 && temperature <= MAX_TEMPERATURE)) {
    throw new SkillError(
      "invalid_skill",
      `@decision temperature is ${temperature}, but must be from 0 to ${MAX_TEMPERATURE} for the decision to be repeatable.`,
    );
  }
  requireWhole("@decision votes", votes, 1, 15);
  return decorator("decision", { decision: options });
}

export function gate(options: GateOptions): StepDecorator {
  requireWhole("@gate times", options.times, 0, 100);
  return decorator("gate", { gate: options });
}

export function policyOf(skill: object, stepName: string): StepPolicy {
  const read = (kind: string): Partial<StepPolicy> => Reflect.getMetadata(`skillwright:${kind}`, skill, stepName);
  return { retries: 0, backoffMs: 0, ...read("step"), ...read("decision"), ...read("gate") };
}

function decorator(kind: string, policy: Partial<StepPolicy>): StepDecorator {
  const define = (owner: unknown, name: string | symbol): void =>
    Reflect.defineMetadata(`skillwright:${kind}`, policy, owner as object, name);
  return (target: object, context: ClassMethodDecoratorContext | string): void => {
    if (typeof context === "string") define(target, context);
    else
      context.addInitializer(function () {
        define(this, context.name);
      });
  };
}

function requireBrackets(name: string, misplaced: unknown[]): void {
  if (misplaced.length > 0) throw new SkillError("invalid_skill", `Write @${name}() with the brackets.`);
}

function requireWhole(subject: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new SkillError("invalid_skill", `${subject} is ${value}, but must be a whole number from ${least} to ${most}.`);
}
