import type { Services } from "../core/context.js";
import { messageOf, SkillError } from "../core/errors.js";
import type { RunEvent } from "../core/events.js";
import type { LoadedSkill } from "../core/load-skill.js";
import type { RunRecord, StepRecord } from "../core/records.js";
import type { Risk, RunError, RunResult } from "../core/result.js";
import { Secrets } from "../core/secrets.js";
import type { Lease } from "../core/store.js";
import { StoredValue } from "../core/values.js";
import type { Attempt } from "./attempt.js";
import type { Environment } from "./environment.js";
import { describeFailure } from "./failure.js";
import { Progress } from "./progress.js";

/** Thrown when this process must let go of a run without ending it. It is never a step's failure. */
export class Interruption extends Error {
  override readonly name = "AbortError";
  readonly reason: "lost" | "stopping" | "store";

  constructor(reason: Interruption["reason"], cause?: unknown) {
    const messages = {
      lost: "The run was cancelled, or another process has taken it over.",
      stopping: "This process is stopping; a worker will continue the run.",
      store: "The store cannot be written; a worker will continue the run.",
    };
    super(messages[reason], { cause });
    this.reason = reason;
  }
}

/** What an execution needs of whoever drives it. */
export interface Driver {
  readonly env: Environment;
  /** Whether this process can run `name` at `version`, and with which class. */
  findSkill(name: string, version?: string): Promise<LoadedSkill | undefined>;
  /** Starts or continues a child, as far as it goes without a person. */
  runChild(caller: Attempt, skill: LoadedSkill, input: unknown, key: string): Promise<ChildResult>;
}

export interface ChildResult {
  result: RunResult;
  run: RunRecord;
  rows: readonly StepRecord[];
}

type EventBody = RunEvent extends infer Each
  ? Each extends unknown
    ? Omit<Each, "runId" | "rootId" | "skill">
    : never
  : never;

/** One process's hold on one run, from its claim until it ends, parks or is lost. */
export class Execution {
  readonly driver: Driver;
  readonly env: Environment;
  readonly run: RunRecord;
  readonly lease: Lease;
  readonly skill: LoadedSkill;
  readonly parent: Execution | undefined;
  /** Those that the caller brought, without the runtime's. */
  readonly ownServices: Services | undefined;
  readonly services: Services;
  readonly progress: Progress;
  /** Whether an earlier execution may have left rows or effects. */
  readonly resumed: boolean;
  readonly #earlierRows: number | undefined;
  secrets: Secrets;
  interruption: Interruption | undefined;
  /** Set to let go of the run before its next step. */
  yielding = false;
  /** Those that the current step has driven as far as they go. */
  called: ChildResult[] | undefined;
  /** Those being driven now. */
  children: Set<Execution> | undefined;
  /** Aborts whatever the run is waiting for. */
  onInterrupt: ((reason: Interruption) => void) | undefined;

  constructor(
    driver: Driver,
    held: { run: RunRecord; lease: Lease; skill: LoadedSkill; services?: Services; parent?: Execution },
    earlierRows?: readonly StepRecord[],
  ) {
    const { env } = driver;
    this.driver = driver;
    this.env = env;
    this.run = held.run;
    this.lease = held.lease;
    this.skill = held.skill;
    this.parent = held.parent;
    this.ownServices = held.services;
    this.services = held.services ? { ...env.services, ...held.services } : env.services;
    this.secrets =
      held.parent?.secrets ?? (held.services ? new Secrets(env.secrets).addServices(held.services) : env.secrets);
    this.progress = new Progress(earlierRows ?? []);
    this.resumed = earlierRows !== undefined;
    this.#earlierRows = earlierRows?.length;
  }

  /** Whether an earlier execution may have begun the current step. It cannot have begun a later one. */
  get inResumedStep(): boolean {
    return this.progress.rows.length === this.#earlierRows;
  }

  get shouldYield(): boolean {
    return this.yielding || this.parent?.shouldYield === true;
  }

  interrupt(interruption: Interruption): Interruption {
    this.interruption ??= interruption;
    this.onInterrupt?.(this.interruption);
    return this.interruption;
  }

  /** Awaits the store. If it is down, the execution ends and the run stays resumable. */
  async stored<T>(request: Promise<T>): Promise<T> {
    try {
      return await request;
    } catch (error) {
      // A refused write is this run's own fault, and fails it like any other error.
      if (error instanceof SkillError && error.code === "store_refused") throw error;
      throw this.interrupt(new Interruption("store", error));
    }
  }

  /** Awaits a write under the lease. If the run has been lost, the execution ends. */
  async fenced<T>(write: Promise<T | false | undefined>): Promise<T> {
    const written = await this.stored(write);
    if (!written) throw this.interrupt(new Interruption("lost"));
    return written;
  }

  /** True after a stall, in which another process may have taken the run and done what comes next. */
  get leaseInDoubt(): boolean {
    return Date.now() - this.lease.askedAt > this.env.store.leaseMs / 2;
  }

  async confirmLease(): Promise<void> {
    const askedAt = Date.now();
    await this.fenced(this.env.store.renew([this.lease.token]).then((kept) => kept.size > 0));
    this.lease.askedAt = askedAt;
  }

  markSecret(secret: string): void {
    if (this.secrets === this.env.secrets) this.secrets = new Secrets(this.secrets);
    this.secrets.add(secret);
  }

  /** Makes a value ready for the store, with any secret in it masked and a risk that says so. */
  toStored(value: unknown, label: string, risks: { addRisk(risk: Risk): void }): StoredValue {
    const stored = StoredValue.of(value, label);
    const text = this.secrets.hideInData(stored.text);
    if (text === stored.text) return stored;
    const message = `${label} held a secret, which was masked. Pass secrets in services, not between steps.`;
    risks.addRisk({ code: "secret_masked", severity: "medium", message });
    return new StoredValue(text);
  }

  toRisk({ code, severity, message }: Risk): Risk {
    if (typeof code !== "string" || typeof message !== "string" || !["low", "medium", "high"].includes(severity)) {
      throw new SkillError("invalid_risk", 'A risk is { code, severity: "low" | "medium" | "high", message }.');
    }
    return { code, severity, message: this.secrets.hideInMessage(message) };
  }

  toError(error: unknown, step?: string): RunError {
    const { code, message, at } = describeFailure(error);
    // The environment can gain secrets after start-up, and an error is rare enough to look again.
    const safe = this.secrets.addEnvironment(process.env).hideInMessage(message);
    return {
      code,
      message: safe.length > 4000 ? `${safe.slice(0, 4000)}…` : safe,
      ...(step && { step }),
      ...(at && { at }),
    };
  }

  emit(body: EventBody): void {
    if (this.env.listeners.size > 0) emit(this.env, this.run, body);
  }
}

export function emit(env: Environment, run: RunRecord, body: EventBody): void {
  const event = { runId: run.id, rootId: run.rootId, skill: run.pin.skill, ...body };
  for (const listener of env.listeners) {
    // A listener's fault, thrown or rejected, is not the run's.
    (async () => listener(event))().catch((error) =>
      env.logger.error({ runId: run.id }, `An event listener failed: ${env.secrets.hideInMessage(messageOf(error))}`),
    );
  }
}
