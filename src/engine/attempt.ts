import type { LoadedStep } from "../core/load-skill.js";
import type { AppliedLesson, StepDetail } from "../core/records.js";
import type { Risk } from "../core/result.js";
import type { StoredValue } from "../core/values.js";
import type { Execution } from "./execution.js";

/** One try of one step. */
export class Attempt {
  readonly execution: Execution;
  readonly step: LoadedStep;
  readonly number: number;
  /** Goes into the step's row. */
  readonly detail: StepDetail;
  /** Names this pass through the step: the same on a retry or a resume, and new after a gate. */
  readonly scope: string;
  #effects: Promise<Map<string, Promise<StoredValue>>> | undefined;
  #controller: AbortController | undefined;

  constructor(execution: Execution, step: LoadedStep, number: number, detail: StepDetail = {}) {
    this.execution = execution;
    this.step = step;
    this.number = number;
    this.detail = detail;
    const { round } = execution.progress;
    this.scope = round === 0 ? step.name : `${step.name}:${round}`;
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
    return (await (await this.#loadEffects()).get(key))?.read<T>();
  }

  async once<T>(key: string, work: () => T | Promise<T>): Promise<T> {
    const effects = await this.#loadEffects();
    const effect = effects.get(key) ?? this.#record(key, work);
    effects.set(key, effect);
    try {
      return (await effect).read<T>();
    } catch (error) {
      effects.delete(key);
      throw error;
    }
  }

  async #record(key: string, work: () => unknown): Promise<StoredValue> {
    const { execution } = this;
    if (execution.leaseInDoubt) await execution.confirmLease();
    this.throwIfAborted();
    const value = execution.toStored(await work(), `once("${key}")`, this);
    await execution.fenced(execution.env.store.addEffect(execution.lease, this.scope, key, value));
    return value;
  }

  #loadEffects(): Promise<Map<string, Promise<StoredValue>>> {
    const { env, run, inResumedStep } = this.execution;
    const rows = (): Promise<Map<string, StoredValue>> => this.execution.stored(env.store.effects(run.id, this.scope));
    this.#effects ??=
      inResumedStep || this.number > 1
        ? rows().then((found) => new Map([...found].map(([key, value]) => [key, Promise.resolve(value)])))
        : Promise.resolve(new Map());
    return this.#effects;
  }
}
