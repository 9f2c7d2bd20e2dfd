import { artifactsOf } from "../core/artifacts.js";
import type { Answer, Pause, RunFilter, RunRecord, RunSummary, StepRecord } from "../core/records.js";
import type { Deliveries, Ending, Lease, Store } from "../core/store.js";
import { StoredValue } from "../core/values.js";
import type { Database, Parameter, Statement } from "./database.js";
import { type RunRow, type StepRow, type SummaryRow, toRun, toStep, toSummary } from "./rows.js";
import { type RunStatements, runStatements } from "./statements.js";

const MOST_LISTED = 1000;

/** The store's logic, for any database. */
export class RunStore implements Store {
  readonly leaseMs: number;
  readonly openDeliveries: Store["openDeliveries"];
  readonly #database: Database;
  readonly #sql: RunStatements;

  /** Without `openDeliveries`, workers find runs by looking in the table. */
  constructor(database: Database, leaseMs: number, openDeliveries?: Store["openDeliveries"]) {
    this.openDeliveries = openDeliveries ?? (async () => this.#tableDeliveries());
    this.leaseMs = leaseMs;
    this.#database = database;
    this.#sql = runStatements(database.dialect, leaseMs);
  }

  insert(run: RunRecord, token?: string): Promise<boolean> {
    return this.#changes([
      this.#sql.insert,
      run.id,
      run.pin.skill,
      run.pin.version,
      run.tenant ?? "",
      run.key ?? null,
      run.parentId ?? null,
      run.rootId,
      token ? "running" : "queued",
      token ?? null,
      run.createdAt,
      JSON.stringify(run.pin),
      JSON.stringify(run.setting),
      run.input.text,
    ]);
  }

  async get(runId: string): Promise<RunRecord | undefined> {
    return (await this.#database.read<RunRow>(this.#sql.get, runId)).map(toRun)[0];
  }

  async getByKey(skill: string, tenant: string | undefined, key: string): Promise<RunRecord | undefined> {
    return (await this.#database.read<RunRow>(this.#sql.getByKey, skill, tenant ?? "", key)).map(toRun)[0];
  }

  async list({ skill, status, tenant, parentId, before, limit = 50 }: RunFilter): Promise<RunSummary[]> {
    const conditions = parentId === undefined ? ["parent_id IS NULL"] : [];
    const parameters: Parameter[] = [];
    const require = (condition: string, value: string | undefined): void => {
      if (value === undefined) return;
      conditions.push(condition);
      parameters.push(value);
    };
    require("parent_id = ?", parentId);
    require("skill = ?", skill);
    require("tenant = ?", tenant);
    require(status === "success" ? "status = ?" : "status = ? AND status <> 'success'", status);
    require("id < ?", before);
    const sql = this.#sql.list(conditions);
    return (await this.#database.read<SummaryRow>(sql, ...parameters, Math.min(limit, MOST_LISTED))).map(toSummary);
  }

  async steps(runId: string): Promise<StepRecord[]> {
    const steps = (await this.#database.read<StepRow>(this.#sql.steps, runId)).map(toStep);
    for (const step of steps) {
      const childId = step.output?.childId;
      if (!childId) continue;
      const rows = await this.steps(childId);
      const outcome = (await this.get(childId))?.outcome;
      // A tree is pruned as a whole, so this run has just gone too.
      if (!outcome) return [];
      step.output = StoredValue.ofChild(childId, artifactsOf(outcome, rows));
    }
    return steps;
  }

  async claim({ runId, token }: Lease): Promise<RunRecord | undefined> {
    return (await this.#returning<RunRow>([this.#sql.claim, token, runId])).map(toRun)[0];
  }

  async claimChild({ runId, token }: Lease, parent: Lease): Promise<RunRecord | undefined> {
    return (await this.#returning<RunRow>([this.#sql.claimChild, token, runId, parent.runId, parent.token])).map(
      toRun,
    )[0];
  }

  async renew(tokens: readonly string[]): Promise<Set<string>> {
    const [renewed] = await this.#database.sweep([this.#sql.renew, JSON.stringify(tokens)]);
    return new Set(renewed?.rows.map((row) => row.lease as string));
  }

  release({ runId, token }: Lease): Promise<boolean> {
    return this.#changes([this.#sql.release, runId, token]);
  }

  addStep(lease: Lease, step: StepRecord): Promise<boolean> {
    return this.#changes(this.#stepStatement(lease, step));
  }

  async effects(runId: string, scope: string): Promise<Map<string, StoredValue>> {
    const rows = await this.#database.read<{ key: string; value: string }>(this.#sql.effects, runId, scope);
    return new Map(rows.map((row) => [row.key, new StoredValue(row.value)]));
  }

  addEffect({ runId, token }: Lease, scope: string, key: string, value: StoredValue): Promise<boolean> {
    return this.#changes([this.#sql.addEffect, scope, key, value.text, runId, token]);
  }

  addFile({ runId, token }: Lease, name: string, content: Uint8Array): Promise<boolean> {
    return this.#changes([this.#sql.addFile, name, content, runId, token]);
  }

  files(runId: string): Promise<{ name: string; bytes: number }[]> {
    return this.#database.read(this.#sql.files, runId);
  }

  async readFile(runId: string, name: string): Promise<Uint8Array | undefined> {
    return (await this.#database.read<{ content: Uint8Array }>(this.#sql.readFile, runId, name))[0]?.content;
  }

  async park({ runId, token }: Lease, pause: Pause, wakes: number): Promise<"need_human_input" | "queued" | undefined> {
    const own = pause.kind === "children" ? undefined : pause.questions[0];
    const [row] = await this.#returning<{ status: "need_human_input" | "queued" }>([
      this.#sql.park,
      wakes,
      own ? 0 : 1,
      JSON.stringify(pause),
      own?.id ?? null,
      own?.deadline ? Date.parse(own.deadline) : null,
      runId,
      token,
    ]);
    return row?.status;
  }

  finish(lease: Lease, { status, outcome, figures, at }: Ending, lastStep?: StepRecord): Promise<boolean> {
    const finish: Statement = [
      this.#sql.finish,
      status,
      JSON.stringify(outcome),
      at,
      figures.durationMs,
      figures.tokens,
      figures.decisions,
      figures.fallbacks,
      figures.questions,
      lease.runId,
      lease.token,
    ];
    return lastStep ? this.#changes(this.#stepStatement(lease, lastStep), finish) : this.#changes(finish);
  }

  answer(run: RunRecord, questionId: string, answer: Answer): Promise<boolean> {
    return this.#changes([this.#sql.answer, JSON.stringify(answer), run.id, questionId], ...this.#wakeRoot(run));
  }

  async overdue(now: number, limit: number): Promise<string[]> {
    return (await this.#database.read<{ id: string }>(this.#sql.overdue, now, limit)).map((row) => row.id);
  }

  async cancel(run: RunRecord, at: number): Promise<string[]> {
    const rows = await this.#returning<{ id: string }>([this.#sql.cancel, at, run.id], ...this.#wakeRoot(run));
    return rows.map((row) => row.id);
  }

  requeue(runId: string): Promise<boolean> {
    return this.#changes([this.#sql.requeue, runId]);
  }

  async prune(time: number, limit: number): Promise<string[]> {
    const roots = await this.#database.read<{ id: string }>(this.#sql.prunable, time, limit);
    const ids = JSON.stringify(roots.map((row) => row.id));
    const statements = [this.#sql.lockRuns, ...this.#sql.pruneRows, this.#sql.pruneRuns].map(
      (sql): Statement => [sql, ids],
    );
    const deleted = (await this.#database.write(...statements)).at(-1)?.rows ?? [];
    return deleted.filter((row) => row.parent_id === null).map((row) => row.id as string);
  }

  #tableDeliveries(): Deliveries {
    return {
      take: async (limit, except) => {
        const pins = JSON.stringify(except.map((pin) => JSON.stringify(pin)));
        const rows = await this.#database.read<RunRow>(this.#sql.claimable, pins, limit, pins, limit);
        return rows.slice(0, limit).map((row) => ({ id: row.id, pin: JSON.parse(row.pin) }));
      },
      giveBack: async () => {},
      close: async () => {},
    };
  }

  #stepStatement({ runId, token }: Lease, step: StepRecord): Statement {
    const detail = JSON.stringify(step.detail);
    return [
      this.#sql.addStep,
      step.seq,
      step.name,
      step.status,
      step.startedAt,
      step.durationMs,
      step.attempts,
      detail === "{}" ? null : detail,
      step.output?.text ?? null,
      runId,
      token,
    ];
  }

  #wakeRoot(run: RunRecord): Statement[] {
    return run.parentId ? [[this.#sql.wake, run.rootId]] : [];
  }

  /** Whether the first statement changed anything. */
  async #changes(...statements: Statement[]): Promise<boolean> {
    const [first] = await this.#database.write(...statements);
    return first !== undefined && first.changes > 0;
  }

  async #returning<Row>(...statements: Statement[]): Promise<Row[]> {
    const [first] = await this.#database.write(...statements);
    return (first?.rows ?? []) as Row[];
  }
}
