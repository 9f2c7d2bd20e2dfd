import type { StoredValue } from "../core/values.js";
import type { Execution } from "./execution.js";

/** What one pass through a step has recorded with `once`. All its tries share it, work in flight included. */
export class Journal {
  /** Names the pass: the same on a retry or a resume, and new after a gate. */
  readonly scope: string;
  readonly #execution: Execution;
  readonly #mayHaveRows: boolean;
  #effects: Promise<Map<string, { value: Promise<StoredValue>; by?: object }>> | undefined;

  constructor(execution: Execution, step: string) {
    const { round } = execution.progress;
    this.scope = round === 0 ? step : `${step}:${round}`;
    this.#execution = execution;
    this.#mayHaveRows = execution.inResumedStep;
  }

  async read(key: string): Promise<StoredValue | undefined> {
    return (await this.#load()).get(key)?.value;
  }

  /** `by` is the try that asks. It waits for work that an earlier try left running, and does its own if that fails. */
  async once(key: string, by: object, work: () => Promise<StoredValue>): Promise<StoredValue> {
    const effects = await this.#load();
    for (;;) {
      const effect = effects.get(key) ?? { value: this.#record(key, work), by };
      effects.set(key, effect);
      try {
        return await effect.value;
      } catch (error) {
        if (effects.get(key) === effect) effects.delete(key);
        if (effect.by === by) throw error;
      }
    }
  }

  async #record(key: string, work: () => Promise<StoredValue>): Promise<StoredValue> {
    const execution = this.#execution;
    if (execution.leaseInDoubt) await execution.confirmLease();
    const value = await work();
    await execution.fenced(execution.env.store.addEffect(execution.lease, this.scope, key, value));
    return value;
  }

  #load(): Promise<Map<string, { value: Promise<StoredValue>; by?: object }>> {
    const { env, run } = this.#execution;
    this.#effects ??= (async () => {
      const rows = this.#mayHaveRows ? await this.#execution.stored(env.store.effects(run.id, this.scope)) : [];
      return new Map([...rows].map(([key, value]) => [key, { value: Promise.resolve(value) }]));
    })();
    return this.#effects;
  }
}
