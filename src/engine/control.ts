import type { Services } from "../core/context.js";
import { SkillError } from "../core/errors.js";
import type { RunRecord } from "../core/records.js";
import type { RunResult } from "../core/result.js";
import { type Duration, toMilliseconds } from "../core/time.js";
import { checkAnswer } from "./ask.js";
import { childChange } from "./hold.js";
import type { Runner } from "./runner.js";

const BATCH = 500;

export interface AnswerOptions {
  /** Who answered, for the run's report. */
  by?: string;
  /** The id of the question that is meant. By default, the one that the run shows now. */
  question?: string;
  /** The services that the starting call brought, if that was in another process. */
  services?: Services;
}

const conflict = (runId: string, why: string): SkillError => new SkillError("answer_conflict", `Run ${runId} ${why}.`);

/** A slow read can find a question that was raised after the call began, which its caller cannot have meant. */
async function loadToAnswer(runner: Runner, runId: string, { question }: AnswerOptions): Promise<RunRecord> {
  const now = (): number => runner.env.clock.now().getTime();
  const calledAt = now();
  const run = await runner.load(runId);
  if (question || !run.pause) return run;
  const askedAt = Math.floor(run.pause.step.startedAt + run.pause.step.durationMs);
  // A time that is still to come only shows that another machine's clock is ahead.
  if (askedAt <= calledAt || askedAt > now()) return run;
  throw conflict(runId, "moved on to another question while this answer was on its way");
}

/** Records an answer, which queues the run. */
export async function recordAnswer(
  runner: Runner,
  runId: string,
  value: unknown,
  options: AnswerOptions,
): Promise<void> {
  const { store, clock } = runner.env;
  const run = await loadToAnswer(runner, runId, options);
  // A parent that has gone on with one answered child still has its other children's questions open.
  const open = run.status === "need_human_input" || run.pause?.kind === "children" ? run.pause?.questions : undefined;
  const question = options.question ? open?.find(({ id }) => id === options.question) : open?.[0];
  if (!open) throw conflict(runId, `is not waiting: it is ${run.status}`);
  if (!question) throw conflict(runId, `is not waiting on the question ${options.question}`);

  const asker = question.runId === run.id ? run : await runner.load(question.runId);
  const at = clock.now().getTime();
  if (question.deadline && Date.parse(question.deadline) <= at) {
    await expire(runner, asker);
    throw conflict(runId, `took answers only until ${question.deadline}`);
  }
  const answer = { value: checkAnswer(question, value), by: options.by ?? "unknown", at };
  if (!(await store.answer(asker, question.id, answer)))
    throw conflict(runId, "has already had this question answered");
}

export async function answer(
  runner: Runner,
  runId: string,
  value: unknown,
  options: AnswerOptions,
): Promise<RunResult> {
  const run = await loadToAnswer(runner, runId, options);
  if (run.status === "need_human_input") await requireContinuable(runner, run, options.services);
  // Loading the skill takes time, in which the run may have moved on to its next question.
  const question = options.question ?? (run.status === "need_human_input" ? run.pause?.questions[0].id : undefined);
  if (!question) throw conflict(runId, `is not waiting: it is ${run.status}`);
  await recordAnswer(runner, runId, value, { ...options, question });
  return waitFor(runner, runId, options.services);
}

/** A child is driven through its root, so waiting for one waits for its whole tree. */
export async function waitFor(runner: Runner, runId: string, services?: Services): Promise<RunResult> {
  const { rootId } = await runner.load(runId);
  const result = await runner.settle(rootId, services);
  return rootId === runId ? result : ((await runner.resultOf(await runner.load(runId))) ?? result);
}

/** Gives each question whose deadline has passed its default. */
export async function expireQuestions(runner: Runner): Promise<void> {
  const { store, clock } = runner.env;
  for (const runId of await store.overdue(clock.now().getTime(), BATCH)) await expire(runner, await runner.load(runId));
}

async function expire(runner: Runner, run: RunRecord): Promise<void> {
  const { store, clock } = runner.env;
  const at = clock.now().getTime();
  const question = run.pause?.questions[0];
  if (!question?.deadline || Date.parse(question.deadline) > at) return;
  await store.answer(run, question.id, { value: run.pause?.default, by: "deadline", at, expired: true });
  runner.notifyQueued();
}

export async function cancel(runner: Runner, runId: string): Promise<RunResult> {
  await runner.cancel(await runner.load(runId));
  return runner.settle(runId);
}

/** Queues a failed run again. Its finished steps stay finished. */
export async function requeue(runner: Runner, runId: string): Promise<void> {
  const run = await runner.load(runId);
  if (run.parentId) throw new SkillError("retry_conflict", `Run ${runId} is a child. Retry ${run.rootId} instead.`);
  if (await runner.env.store.requeue(runId)) return;
  throw new SkillError("retry_conflict", `Only a failed run can be retried, and run ${runId} is ${run.status}.`);
}

export async function retry(runner: Runner, runId: string, services?: Services): Promise<RunResult> {
  const run = await runner.load(runId);
  if (run.status === "failed") await requireContinuable(runner, run, services);
  await requeue(runner, runId);
  return runner.settle(runId, services);
}

/** Deletes the runs that finished more than `olderThan` ago, with their children and workspaces. */
export async function prune(runner: Runner, olderThan: Duration): Promise<number> {
  const { store, clock } = runner.env;
  const time = clock.now().getTime() - toMilliseconds(olderThan);
  await (await import("../store/experience-memory.js")).pruneMemory(runner.env.database, time);
  for (let total = 0; ; ) {
    const ids = await store.prune(time, BATCH);
    if (ids.length === 0) return total;
    total += ids.length;
    await (await import("./shared-workspace.js")).removeWorkspaces(runner.env, ids);
  }
}

async function requireContinuable(runner: Runner, run: RunRecord, services?: Services): Promise<void> {
  const root = run.parentId ? await runner.load(run.rootId) : run;
  const skill = await runner.skillFor(root, services);
  const reason = typeof skill === "string" ? skill : await childChange(runner, run.pause?.questions[0].runId ?? run.id);
  if (reason) throw new SkillError("run_held", `Run ${root.id} is held, and nothing was changed. ${reason}`);
}
