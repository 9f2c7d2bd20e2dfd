import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { listedCatalog } from "./catalog/listed.js";
import type { Catalog, CatalogEntry } from "./core/catalog.js";
import type { RunContext, Services } from "./core/context.js";
import { SkillError } from "./core/errors.js";
import type { RunListener } from "./core/events.js";
import type { Logger } from "./core/logger.js";
import type { Model } from "./core/model.js";
import type { RunFilter, RunSummary } from "./core/records.js";
import type { RunResult } from "./core/result.js";
import { Secrets } from "./core/secrets.js";
import type { ArtifactsOf, InputOf, SkillSource, Skills } from "./core/skill.js";
import { type Clock, type Duration, systemClock, toMilliseconds } from "./core/time.js";
import * as control from "./engine/control.js";
import { describeSkill, type SkillDescription } from "./engine/describe.js";
import type { Environment } from "./engine/environment.js";
import { type ReportOptions, type RunReport, reportOf } from "./engine/report.js";
import { Roster } from "./engine/roster.js";
import { Runner } from "./engine/runner.js";
import { newId } from "./engine/start.js";
import { PollingWorker, type Worker, type WorkerOptions } from "./engine/worker.js";
import {
  type GovernanceApi,
  type GovernanceOptions,
  governanceApi,
  governanceChores,
  startPolicy,
} from "./governance/api.js";
import { defaultModel } from "./model/default.js";
import { type RoutingApi, type RoutingOptions, routingApi } from "./routing/api.js";
import { type ScheduleApi, type ScheduleOptions, scheduleApi, scheduleChores } from "./schedule/api.js";
import { defaultStore, openStore, projectStore } from "./store/open.js";
import { createLogger } from "./telemetry/logs.js";
import { tracedModel } from "./telemetry/traces.js";

const CLOSE_GRACE_MS = 20_000;

export interface RuntimeOptions<Sources extends readonly SkillSource[] = readonly SkillSource[]>
  extends ScheduleOptions,
    RoutingOptions,
    GovernanceOptions {
  /** With this, no file is looked for. Without it, the project's skills and the bundled ones are found. */
  skills?: Sources;
  /** The folder that holds `skills/` and `index/`. Default: the nearest one from the current folder up. */
  projectDir?: string;
  /** A file path, ":memory:" or a postgres:// URL. Default: SKILLWRIGHT_STORE, else .skillwright/runs.db. */
  store?: string;
  model?: Model;
  services?: Services;
  /** A pino logger. Default: silent, unless SKILLWRIGHT_LOG names a level. */
  logger?: Logger;
  clock?: Clock;
  /** How long a silent process keeps its runs. Default 10 s. */
  lease?: Duration;
  /** Where runs' workspaces go. Default: SKILLWRIGHT_WORKSPACES, else beside the store. */
  workspaces?: string;
}

/** A known name is checked. A name that is only known to be a string is let through, untyped. */
type NameIn<Types, Name extends string> = string extends Name
  ? Name
  : Name extends keyof Types
    ? Name
    : keyof Types & string;
type SkillIn<Types, Name> = Name extends keyof Types ? Types[Name] : unknown;

export type RunSkill<Types = Skills> = <const Name extends string>(
  name: NameIn<Types, Name>,
  ctx: RunContext<InputOf<SkillIn<Types, Name>>>,
) => Promise<RunResult<ArtifactsOf<SkillIn<Types, Name>>>>;

export interface Runtime<Types = Skills> extends ScheduleApi, RoutingApi, GovernanceApi {
  /** Runs a skill in this process, until it ends or waits for a person. */
  runSkill: RunSkill<Types>;
  /** Leaves the run to a worker. `created` is false when the key already had a run. */
  startSkill<const Name extends string>(
    name: NameIn<Types, Name>,
    ctx: RunContext<InputOf<SkillIn<Types, Name>>>,
  ): Promise<{ runId: string; created: boolean }>;
  /** Waits until a run ends or asks a question, and drives it here if nobody else does. */
  waitFor(runId: string, options?: { services?: Services }): Promise<RunResult>;
  /** Answers a run's question, continues the run here and gives its result. */
  answer(runId: string, value: unknown, options?: control.AnswerOptions): Promise<RunResult>;
  /** Answers a run's question, and leaves the run to a worker. */
  submitAnswer(runId: string, value: unknown, options?: control.AnswerOptions): Promise<void>;
  /** Cancels a run and its children. A run that has ended keeps its result. */
  cancel(runId: string): Promise<RunResult>;
  /** Continues a failed run here, from the step that failed. */
  retry(runId: string, options?: { services?: Services }): Promise<RunResult>;
  /** Leaves a failed run to a worker, to go on from the step that failed. */
  submitRetry(runId: string): Promise<void>;
  getRun(runId: string, options?: ReportOptions): Promise<RunReport>;
  /** Newest first. */
  listRuns(filter?: RunFilter): Promise<RunSummary[]>;
  /** A file that a step attached. */
  readFile(runId: string, name: string): Promise<Uint8Array | undefined>;
  /** Deletes finished runs, and gives how many. Waiting and unfinished runs stay. */
  prune(options: { olderThan: Duration }): Promise<number>;
  listSkills(profile?: string): Promise<readonly CatalogEntry[]>;
  /** A skill's schemas and steps. This loads its code. */
  describeSkill(name: string, version?: string): Promise<SkillDescription>;
  /** Calls `listener` for what runs do in this process. Gives a function that unsubscribes. */
  subscribe(listener: RunListener): () => void;
  startWorker(options?: WorkerOptions): Promise<Worker>;
  /** Does what a worker would do now, and resolves when nothing more is due. */
  workOnce(options?: WorkerOptions): Promise<void>;
  /** Stops the workers, lets the calls under way finish, and closes the store. */
  close(): Promise<void>;
}

type Instance<Source> = Source extends new () => infer Made ? Made : Source;

type TypesOf<Sources extends readonly SkillSource[]> = [Sources] extends [never]
  ? Skills
  : { [S in Instance<Sources[number]> as S extends { name: infer Name extends string } ? Name : never]: S };

export function createRuntime<const Sources extends readonly SkillSource[] = never>(
  options: RuntimeOptions<Sources> = {},
): Runtime<TypesOf<Sources>> {
  const listed = options.skills && listedCatalog(options.skills);
  const listeners = new Set<RunListener>();
  const workers = new Set<Worker>();
  const calls = new Roster<Promise<unknown>>();
  let opening: Promise<Runner> | undefined;
  let closing: Promise<void> | undefined;

  const open = (): Promise<Runner> => {
    if (closing) return Promise.reject(new SkillError("runtime_closed", "This runtime has been closed."));
    opening ??= openRunner(options, listed, listeners).catch((error) => {
      // A store that is away now may be back for the next call.
      opening = undefined;
      throw error;
    });
    return opening;
  };
  const withRunner = async <T>(work: (runner: Runner) => Promise<T>): Promise<T> => {
    const call = open().then(work);
    const drop = calls.add(call);
    try {
      return await call;
    } finally {
      drop();
    }
  };
  const makeWorker = async (runner: Runner, workerOptions: WorkerOptions = {}): Promise<PollingWorker> => {
    const chores = [...(await scheduleChores(runner, options)), ...(await governanceChores(runner))];
    const worker = new PollingWorker(runner, chores, workerOptions);
    workers.add(worker);
    return worker;
  };
  const close = async (): Promise<void> => {
    const runner = await opening?.catch(() => undefined);
    if (!runner) return;
    const stopWorkers = (): Promise<unknown> => Promise.all([...workers].map((worker) => worker.stop()));
    const impatience = setTimeout(() => runner.close(), CLOSE_GRACE_MS);
    await Promise.all([stopWorkers(), Promise.allSettled(calls)]);
    // A worker may have been starting while the others stopped.
    await stopWorkers();
    clearTimeout(impatience);
    await runner.env.database.close();
  };

  const runtime: Runtime<Record<string, unknown>> = {
    runSkill: (name, ctx) => withRunner((runner) => runner.run(name, requireContext(ctx))) as Promise<never>,
    startSkill: (name, ctx) => withRunner((runner) => runner.start(name, requireContext(ctx))),
    waitFor: (runId, given) => withRunner((runner) => control.waitFor(runner, runId, given?.services)),
    answer: (runId, value, given = {}) => withRunner((runner) => control.answer(runner, runId, value, given)),
    submitAnswer: (runId, value, given = {}) =>
      withRunner((runner) => control.recordAnswer(runner, runId, value, given).then(() => runner.notifyQueued())),
    cancel: (runId) => withRunner((runner) => control.cancel(runner, runId)),
    retry: (runId, given) => withRunner((runner) => control.retry(runner, runId, given?.services)),
    submitRetry: (runId) => withRunner((runner) => control.requeue(runner, runId).then(() => runner.notifyQueued())),
    getRun: (runId, given) => withRunner((runner) => reportOf(runner, runId, given)),
    listRuns: (filter = {}) => withRunner((runner) => runner.env.store.list(filter)),
    readFile: (runId, name) => withRunner((runner) => runner.env.store.readFile(runId, name)),
    prune: ({ olderThan }) => withRunner((runner) => control.prune(runner, olderThan)),
    listSkills: (profile) => withRunner((runner) => runner.env.catalog.entries(profile)),
    describeSkill: (name, version) => withRunner((runner) => describeSkill(runner.env.catalog, name, version)),
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    startWorker: (given) => withRunner(async (runner) => (await makeWorker(runner, given)).start()),
    workOnce: (given) =>
      withRunner(async (runner) => {
        const worker = await makeWorker(runner, given);
        await worker.once().finally(() => worker.stop().then(() => workers.delete(worker)));
      }),
    close() {
      closing ??= close();
      return closing;
    },
    ...scheduleApi(open, options),
    ...routingApi(open, options),
    ...governanceApi(open, options),
  };
  return runtime as unknown as Runtime<TypesOf<Sources>>;
}

async function openRunner(
  options: RuntimeOptions,
  listed: Catalog | undefined,
  listeners: Set<RunListener>,
): Promise<Runner> {
  let projectDir = options.projectDir && resolve(options.projectDir);
  let catalog = listed;
  if (!catalog) {
    const { findProjectDir, projectCatalog } = await import("./catalog/project.js");
    projectDir ??= findProjectDir(process.cwd());
    catalog = await projectCatalog(projectDir);
  }
  const { SKILLWRIGHT_WORKSPACES, SKILLWRIGHT_LOG } = process.env;
  const logger = options.logger ?? (await createLogger(SKILLWRIGHT_LOG));
  const localFolder = dirname(projectStore(projectDir ?? ""));
  const location = options.store ?? defaultStore(projectDir ?? "");
  const { store, database, folder } = await openStore(location, toMilliseconds(options.lease ?? "10s"));
  const services = options.services ?? {};
  const besideStore =
    location === ":memory:" ? join(tmpdir(), `skillwright-${newId()}`) : join(folder ?? localFolder, "workspaces");
  const env: Environment = {
    store,
    database,
    catalog,
    model: tracedModel(options.model ?? defaultModel()),
    clock: options.clock ?? systemClock,
    logger,
    services,
    secrets: new Secrets().addEnvironment(process.env).addServices(services),
    listeners,
    projectDir,
    workspacesDir: resolve(options.workspaces ?? (SKILLWRIGHT_WORKSPACES || besideStore)),
  };
  return new Runner(env, startPolicy(env, options));
}

function requireContext<Context>(ctx: Context): Context {
  if (typeof ctx === "object" && ctx !== null && "input" in ctx) return ctx;
  throw new SkillError(
    "invalid_input",
    "The skill's input goes under `input`, as in runSkill(name, { input: { … } }).",
  );
}
