import { setTimeout as sleep } from "node:timers/promises";
import type { RunContext, Services } from "../core/context.js";
import { SkillError } from "../core/errors.js";
import type { LoadedSkill } from "../core/load-skill.js";
import type { RunRecord, StepRecord } from "../core/records.js";
import type { RunResult } from "../core/result.js";
import type { Lease } from "../core/store.js";
import { traced } from "../telemetry/traces.js";
import { advance } from "./advance.js";
import type { Attempt } from "./attempt.js";
import { runChild } from "./children.js";
import type { Environment, StartPolicy } from "./environment.js";
import { type ChildResult, type Driver, Execution, emit, Interruption } from "./execution.js";
import { lostService, procedureChange } from "./hold.js";
import { Leases } from "./leases.js";
import { Progress } from "./progress.js";
import { resultOf } from "./result.js";
import { runLogger } from "./run-logger.js";
import { chooseSkill, draftRun, findMissing, newLease, runWithSameKey } from "./start.js";

const LONGEST_POLL_MS = 250;
const MOST_KEPT_SERVICES = 10_000;

/** Starts runs and drives them in this process. */
export class Runner implements Driver {
  readonly env: Environment;
  readonly policy: StartPolicy;
  /** Called when this process queues a run, so that its workers needn't wait to notice. */
  readonly onQueued = new Set<() => void>();
  /** Children that a step has called by class, which needn't be in the catalog. */
  readonly calledSkills = new Map<string, LoadedSkill>();
  readonly #leases: Leases;
  readonly #keptServices = new Map<string, Services>();
  #closed = false;

  constructor(env: Environment, policy: StartPolicy) {
    this.env = env;
    this.policy = policy;
    this.#leases = new Leases(env);
  }

  get executions(): Iterable<Execution> {
    return this.#leases.executions;
  }

  /** Starts a run, or joins the one with the same key, and waits until it ends or parks. */
  async run(name: string, ctx: RunContext): Promise<RunResult> {
    const { env, policy } = this;
    const { signal, services } = ctx;
    const skill = await chooseSkill(env, policy, name, ctx);
    const draft = await draftRun(env, policy, skill, ctx);
    const lease = newLease(draft.id);
    const isNew = await env.store.insert(draft, lease.token);
    const run = isNew ? draft : await runWithSameKey(env, draft);

    // If the store is down, the run's own next write reports it.
    const cancel = (): Promise<unknown> => this.cancel(run).catch(() => {});
    if (signal?.aborted) await cancel();
    signal?.addEventListener("abort", cancel);
    try {
      const fresh = isNew && !signal?.aborted;
      const result = fresh ? await this.execute(new Execution(this, { run, lease, skill, services })) : undefined;
      return result ?? (await this.settle(run.id, services));
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Queues a run for a worker, unless its key already has one. */
  async start(name: string, ctx: RunContext): Promise<{ runId: string; created: boolean }> {
    const { env, policy } = this;
    const draft = await draftRun(env, policy, await chooseSkill(env, policy, name, ctx), ctx);
    if (!(await env.store.insert(draft))) return { runId: (await runWithSameKey(env, draft)).id, created: false };
    this.#keepServices(draft.id, ctx.services);
    this.notifyQueued();
    return { runId: draft.id, created: true };
  }

  /** Waits until a run ends or parks, and drives it whenever nobody else does. */
  async settle(runId: string, services?: Services): Promise<RunResult> {
    for (let wait = 2; ; wait = Math.min(wait * 2, LONGEST_POLL_MS)) {
      if (this.#closed)
        throw new SkillError("runtime_closed", `The runtime closed. A worker will continue run ${runId}.`);
      const run = await this.load(runId);
      const settled = await this.resultOf(run);
      if (settled) return settled;
      const skill = await this.skillFor(run, services);
      if (typeof skill === "string" && run.status === "queued")
        throw new SkillError("run_held", `Run ${runId} is held. ${skill}`);
      const execution = typeof skill === "string" ? undefined : await this.claim(runId, skill, services);
      const result = await (execution ? this.execute(execution) : sleep(wait));
      if (result) return result;
    }
  }

  async claim(runId: string, skill: LoadedSkill, services?: Services): Promise<Execution | undefined> {
    const lease = newLease(runId);
    const run = await this.env.store.claim(lease);
    return run && this.resume({ run, lease, skill, services: services ?? this.#keptServices.get(runId) });
  }

  async resume(held: {
    run: RunRecord;
    lease: Lease;
    skill: LoadedSkill;
    services?: Services;
    parent?: Execution;
  }): Promise<Execution> {
    return new Execution(this, held, await this.env.store.steps(held.run.id));
  }

  /** Gives undefined if the run left this process without a result. Throws only if the store fails. */
  async execute(execution: Execution): Promise<RunResult | undefined> {
    const { run, resumed } = execution;
    const drop = this.#leases.hold(execution);
    if (this.#closed) execution.interrupt(new Interruption("stopping"));
    execution.emit({ type: "run_started", resumed });
    let result: RunResult | undefined;
    try {
      result = await traced({ kind: "run", run }, () => advance(execution));
      if (result) {
        runLogger(execution).info({ status: result.status }, "run settled");
        execution.emit({ type: "run_settled", version: run.pin.version, status: result.status });
      }
      return result;
    } catch (error) {
      if (!(error instanceof Interruption)) throw error;
      if (error.reason === "store") throw error.cause;
      if (error.reason === "stopping") await this.env.store.release(execution.lease);
      return undefined;
    } finally {
      drop();
      if (result?.status === "success" || result?.status === "cancelled") this.#keptServices.delete(run.id);
      else if (!run.parentId) this.#keepServices(run.id, execution.ownServices);
    }
  }

  runChild(caller: Attempt, skill: LoadedSkill, input: unknown, key: string): Promise<ChildResult> {
    return runChild(this, caller, skill, input, key);
  }

  async cancel(run: RunRecord): Promise<void> {
    // Cancelling a child wakes its root, which one that has ended must not.
    if (run.finishedAt !== undefined) return;
    this.#keptServices.delete(run.id);
    const cancelled = new Set(await this.env.store.cancel(run, this.env.clock.now().getTime()));
    for (const execution of this.executions) {
      if (cancelled.has(execution.run.id)) execution.interrupt(new Interruption("lost"));
    }
    if (cancelled.has(run.id))
      emit(this.env, run, { type: "run_settled", version: run.pin.version, status: "cancelled" });
    if (run.parentId) this.notifyQueued();
  }

  async load(runId: string): Promise<RunRecord> {
    const run = await this.env.store.get(runId);
    if (run) return run;
    throw new SkillError("unknown_run", `There is no run "${runId}" in this store.`);
  }

  async resultOf(run: RunRecord, rows?: readonly StepRecord[]): Promise<RunResult | undefined> {
    if (run.status === "queued" || run.status === "running") return undefined;
    return resultOf(run, new Progress(rows ?? (await this.env.store.steps(run.id))));
  }

  async findSkill(name: string, version?: string): Promise<LoadedSkill | undefined> {
    return (await this.env.catalog.load(name, version)) ?? this.calledSkills.get(`${name}@${version}`);
  }

  /** The skill that continues this run here, or else the reason why none can. */
  async skillFor(
    { id, pin }: Pick<RunRecord, "id" | "pin">,
    services = this.#keptServices.get(id),
  ): Promise<LoadedSkill | string> {
    const skill = await this.findSkill(pin.skill, pin.version);
    if (!skill) return `This process doesn't have version ${pin.version} of ${pin.skill}.`;
    const reason = procedureChange(pin, skill) ?? lostService(pin, services, this.env.services);
    const missing = await findMissing(this.env, skill.needs, services);
    return reason ?? (missing ? `This process doesn't have the service "${missing}".` : skill);
  }

  notifyQueued(): void {
    for (const wake of this.onQueued) wake();
  }

  /** Hands every run in this process back to the queue, without waiting for its step. */
  close(): void {
    this.#closed = true;
    for (const execution of this.executions) execution.interrupt(new Interruption("stopping"));
  }

  /** Services are not stored, so this process remembers them for a run that it leaves unfinished. */
  #keepServices(runId: string, services: Services | undefined): void {
    if (!services) return;
    this.#keptServices.set(runId, services);
    if (this.#keptServices.size > MOST_KEPT_SERVICES)
      this.#keptServices.delete(this.#keptServices.keys().next().value as string);
  }
}
