import { messageOf } from "../core/errors.js";
import type { Environment } from "./environment.js";
import { type Execution, Interruption } from "./execution.js";
import { Roster } from "./roster.js";

const RENEWALS_PER_LEASE = 10;

/** The executions under way in this process. It renews their leases, and interrupts any that is lost. */
export class Leases {
  readonly executions = new Roster<Execution>();
  readonly #env: Environment;
  #timer: NodeJS.Timeout | undefined;
  #renewing = false;

  constructor(env: Environment) {
    this.#env = env;
  }

  /** Gives the function that drops the execution. */
  hold(execution: Execution): () => void {
    this.#timer ??= setInterval(() => this.#renew(), this.#env.store.leaseMs / RENEWALS_PER_LEASE).unref();
    return this.executions.add(execution);
  }

  async #renew(): Promise<void> {
    if (this.executions.size === 0) {
      clearInterval(this.#timer);
      this.#timer = undefined;
      return;
    }
    if (this.#renewing) return;
    this.#renewing = true;
    const leases = [...this.executions].map((execution) => execution.lease);
    const asked = leases.map(({ token }) => token);
    const askedAt = Date.now();
    try {
      const kept = await this.#env.store.renew(asked);
      for (const lease of leases) if (kept.has(lease.token)) lease.askedAt = askedAt;
      const lost = new Set(asked.filter((token) => !kept.has(token)));
      // A run that ended in the same commit has no lease either. Waiting a turn lets it be dropped.
      await new Promise(setImmediate);
      for (const execution of this.executions) {
        if (lost.has(execution.lease.token)) execution.interrupt(new Interruption("lost"));
      }
    } catch (error) {
      this.#env.logger.warn(`Could not renew leases: ${messageOf(error)}`);
    } finally {
      this.#renewing = false;
    }
  }
}
