import { SkillError } from "../core/errors.js";
import type { LoadedStep } from "../core/load-skill.js";
import type { AppliedLesson, StepDetail } from "../core/records.js";
import type { Risk } from "../core/result.js";
import type { Execution } from "./execution.js";
import { Journal } from "./journal.js";

/** One try of one step. */
export class Attempt {
  readonly execution: Execution;
  readonly step: LoadedStep;
  readonly number: number;
  /** Goes into the step's row. */
  readonly detail: StepDetail;
  readonly #journal: Journal;
  #controller: AbortController | undefined;

  constructor(
    execution: Execution,
    step: LoadedStep,
    number: number,
    detail: StepDetail = {},
    journal = new Journal(execution, step.name),
  ) {
    this.execution = execution;
    this.step = step;
    this.number = number;
    this.detail = detail;
    this.#journal = journal;
  }

  /** The try after this one. It keeps the errors so far, the tokens spent and whatever `once` recorded. */
  next(): Attempt {
    const { errors, usage } = this.detail;
    return new Attempt(
      this.execution,
      this.step,
      this.number + 1,
      { errors, usage: usage && { ...usage } },
      this.#journal,
    );
  }

  get scope(): string {
    return this.#journal.scope;
  }

  get idempotencyKey(): string {
    return `${this.execution.run.id}:${this.scope}`;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get lessons(): AppliedLesson[] {
    return (this.execution.run.setting.lessons ?? []).filter(({ step }) => !step || step === this.step.name);
  }

  abort(reason: unknown): void {
    this.#controller ??= new AbortController();
    this.#controller.abort(reason);
  }

  throwIfAborted(): void {
    this.#controller?.signal.throwIfAborted();
  }

  addRisk(risk: Risk): void {
    this.detail.risks ??= [];
    this.detail.risks.push(this.execution.toRisk(risk));
  }

  /** What `once` recorded under `key`, if anything. */
  async recorded<T>(key: string): Promise<T | undefined> {
    return (await this.#journal.read(key))?.read<T>();
  }

  async once<T>(key: string | number, work: () => T | Promise<T>): Promise<T> {
    if (typeof key !== "string" && typeof key !== "number") {
      throw new SkillError("invalid_option", `once() needs a string or a number as its key, not ${typeof key}.`);
    }
    const value = await this.#journal.once(String(key), this, async () => {
      this.throwIfAborted();
      return this.execution.toStored(await work(), `once("${key}")`, this);
    });
    return value.read<T>();
  }
}
