import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, SkillError } from "../core/errors.js";
import type { LoadedSkill } from "../core/load-skill.js";
import type { Pin } from "../core/records.js";
import type { Deliveries } from "../core/store.js";
import { type Duration, toMilliseconds } from "../core/time.js";
import { Alarm } from "./alarm.js";
import { expireQuestions } from "./control.js";
import { type Execution, Interruption } from "./execution.js";
import { Roster } from "./roster.js";
import type { Runner } from "./runner.js";

const POLL_MS = 200;
const CHORES_EVERY_MS = 1000;
// A skill or service that is missing now may be there after a sync.
const FORGET_REFUSALS_MS = 60_000;

export interface WorkerOptions {
  /** The most runs that it drives at a time. Default 64. */
  concurrency?: number;
  /** How long `stop` lets steps that are under way go on. Default 20 s. */
  grace?: Duration;
}

export interface Worker {
  /** Takes no more runs, lets the current steps finish, and hands their runs back. */
  stop(): Promise<void>;
}

/** Work that a worker does about once a second, such as firing schedules. Safe in many workers at once. */
export type Chore = () => Promise<void>;

/** Continues queued runs, and runs whose process has died. */
export class PollingWorker implements Worker {
  readonly #runner: Runner;
  readonly #chores: Chore[];
  readonly #concurrency: number;
  readonly #graceMs: number;
  readonly #executions = new Roster<Execution>();
  #deliveries: Promise<Deliveries> | undefined;
  #stopped: Promise<void> | undefined;
  #refused: Pin[] = [];
  #refusedAt = 0;
  #stopping = false;
  #loops: Promise<unknown> = Promise.resolve();
  readonly #sleepers = { runs: new Alarm(), chores: new Alarm() };
  readonly #wake = (): void => this.#sleepers.runs.ring();

  constructor(runner: Runner, chores: Chore[], { concurrency = 64, grace = "20s" }: WorkerOptions) {
    if (!Number.isInteger(concurrency) || concurrency < 1) {
      throw new SkillError("invalid_option", `concurrency is ${concurrency}, but must be a whole number, 1 or more.`);
    }
    this.#runner = runner;
    this.#chores = [() => expireQuestions(runner), ...chores];
    this.#concurrency = concurrency;
    this.#graceMs = toMilliseconds(grace);
  }

  async start(): Promise<this> {
    if (!this.#stopping) await this.#openDeliveries();
    if (this.#stopping) return this;
    const { runs, chores } = this.#sleepers;
    this.#runner.onQueued.add(this.#wake);
    this.#loops = Promise.all([
      this.#repeat([() => this.#takeRuns()], runs, POLL_MS),
      this.#repeat(this.#chores, chores, CHORES_EVERY_MS),
    ]);
    return this;
  }

  /** Does what is due now, and whatever that leads to, then resolves. */
  once(): Promise<void> {
    const pass = this.#workUntilIdle();
    this.#loops = pass.catch(() => {});
    return pass;
  }

  async #workUntilIdle(): Promise<void> {
    for (let busy = true; busy && !this.#stopping; ) {
      for (const chore of this.#chores) await chore();
      busy = false;
      while (!this.#stopping && ((await this.#takeRuns()) || this.#executions.size > 0)) {
        busy = true;
        await this.#sleepers.runs.sleep(POLL_MS);
      }
    }
  }

  stop(): Promise<void> {
    this.#stopped ??= this.#stop();
    return this.#stopped;
  }

  async #stop(): Promise<void> {
    this.#stopping = true;
    this.#runner.onQueued.delete(this.#wake);
    for (const execution of this.#executions) execution.yielding = true;
    for (const alarm of Object.values(this.#sleepers)) alarm.ring();
    await this.#loops;
    const deadline = performance.now() + this.#graceMs;
    while (this.#executions.size > 0) {
      if (performance.now() >= deadline) {
        for (const execution of this.#executions) execution.interrupt(new Interruption("stopping"));
      }
      await sleep(5);
    }
    await (await this.#deliveries?.catch(() => undefined))?.close();
  }

  #openDeliveries(): Promise<Deliveries> {
    const onError = (error: unknown): void => this.#report(error);
    this.#deliveries ??= this.#runner.env.store.openDeliveries({ onQueued: this.#wake, onError });
    return this.#deliveries;
  }

  async #repeat(jobs: (() => Promise<unknown>)[], alarm: Alarm, everyMs: number): Promise<void> {
    while (!this.#stopping) {
      for (const job of jobs) await job().catch((error) => this.#report(error));
      await alarm.sleep(everyMs);
    }
  }

  /** Whether there was anything to look at. */
  async #takeRuns(): Promise<boolean> {
    const room = this.#concurrency - this.#executions.size;
    if (room <= 0) return false;
    if (performance.now() - this.#refusedAt > FORGET_REFUSALS_MS) this.#refused = [];
    const deliveries = await this.#openDeliveries();
    const found = await deliveries.take(room, this.#refused);
    // After a stall, this process's own runs look abandoned until their leases are renewed.
    const ours = new Set([...this.#runner.executions].map((execution) => execution.run.id));
    const others = found.filter(({ id }) => !ours.has(id));
    const takes = await Promise.allSettled(
      found.map(async ({ id, pin }) => {
        if (ours.has(id) || !(await this.#take(id, pin))) await deliveries.giveBack(id);
      }),
    );
    for (const take of takes) if (take.status === "rejected") throw take.reason;
    if (others.length === room) this.#wake();
    return others.length > 0;
  }

  /** Whether this worker now drives the run. */
  async #take(runId: string, pin: Pin): Promise<boolean> {
    const runner = this.#runner;
    const skill: LoadedSkill | string = await runner.skillFor({ id: runId, pin }).catch(messageOf);
    if (typeof skill === "string") {
      if (this.#refused.some((refused) => JSON.stringify(refused) === JSON.stringify(pin))) return false;
      if (this.#refused.push(pin) === 1) this.#refusedAt = performance.now();
      runner.env.logger.warn({ runId, skill: pin.skill }, `Leaving this run, and others like it, alone. ${skill}`);
      return false;
    }
    const execution = await runner.claim(runId, skill);
    if (!execution) return false;
    execution.yielding = this.#stopping;
    const remove = this.#executions.add(execution);
    runner
      .execute(execution)
      .catch((error) => this.#report(error))
      .then(() => {
        remove();
        this.#wake();
      });
    return true;
  }

  #report(error: unknown): void {
    const { logger, secrets } = this.#runner.env;
    logger.error(secrets.hideInMessage(messageOf(error)));
  }
}
