import type { Trigger } from "../core/context.js";
import { messageOf } from "../core/errors.js";
import type { AppliedLesson, RunFigures, RunRecord, RunSummary, StepDetail, StepRecord } from "../core/records.js";
import type { Question, Risk, RunError, RunStatus } from "../core/result.js";
import { childChange, procedureChange } from "./hold.js";
import { Progress } from "./progress.js";
import type { Runner } from "./runner.js";

export interface StepReport extends StepDetail, Omit<StepRecord, "status" | "startedAt" | "output" | "detail"> {
  status: StepRecord["status"] | "waiting";
  startedAt: Date;
  output?: unknown;
}

/** The execution report: all that the store knows of a run. */
export interface RunReport {
  runId: string;
  skill: string;
  version: string;
  status: RunStatus;
  /** Why an unfinished run cannot go on with the skill as it is now. */
  held?: string;
  tenant?: string;
  key?: string;
  parentId?: string;
  trigger: Trigger;
  createdAt: Date;
  finishedAt?: Date;
  input: unknown;
  procedure: readonly string[];
  /** The path taken. */
  steps: StepReport[];
  /** The step that an unfinished run is at. */
  currentStep?: string;
  figures: RunFigures;
  lessons: readonly AppliedLesson[];
  artifacts: Record<string, unknown>;
  risks: Risk[];
  error?: RunError;
  question?: Question;
  /** Every open question, when several children wait. */
  questions: Question[];
  files: { name: string; bytes: number }[];
  /** Up to 1,000, oldest first. */
  children: RunSummary[];
}

export interface ReportOptions {
  /** Include each step's output, which can be large. */
  outputs?: boolean;
}

export async function reportOf(runner: Runner, runId: string, options: ReportOptions = {}): Promise<RunReport> {
  const { store } = runner.env;
  const run = await runner.load(runId);
  const [rows, files, children] = await Promise.all([
    store.steps(runId),
    store.files(runId),
    store.list({ parentId: runId, limit: 1000 }),
  ]);
  const progress = new Progress(rows);
  const result = await runner.resultOf(run, rows);
  const pause = run.status === "need_human_input" ? run.pause : undefined;
  const unfinished = run.finishedAt === undefined;

  const toReport = ({
    output,
    detail,
    startedAt,
    ...row
  }: Omit<StepRecord, "status"> & Pick<StepReport, "status">): StepReport => ({
    ...row,
    startedAt: new Date(startedAt),
    ...detail,
    ...(options.outputs && { output: output?.read() }),
  });
  return {
    runId,
    skill: run.pin.skill,
    version: run.pin.version,
    status: run.status,
    held: unfinished ? await whyHeld(runner, run) : undefined,
    tenant: run.tenant,
    key: run.key,
    parentId: run.parentId,
    trigger: run.setting.trigger,
    createdAt: new Date(run.createdAt),
    finishedAt: run.finishedAt === undefined ? undefined : new Date(run.finishedAt),
    input: run.input.read(),
    procedure: run.pin.steps,
    steps: [...rows.map(toReport), ...(pause ? [toReport({ ...pause.step, status: "waiting" })] : [])],
    currentStep: unfinished ? run.pin.steps[progress.position] : undefined,
    figures: progress.figures(),
    lessons: run.setting.lessons ?? [],
    artifacts: result?.artifacts ?? {},
    risks: result?.risks ?? progress.risks(),
    error: run.outcome?.error,
    question: pause?.questions[0],
    questions: pause?.questions ?? [],
    files,
    children: children.reverse(),
  };
}

async function whyHeld(runner: Runner, run: RunRecord): Promise<string | undefined> {
  const { pin, pause } = run;
  try {
    const skill = await runner.findSkill(pin.skill, pin.version);
    if (skill) {
      const change =
        procedureChange(pin, skill) ??
        (pause?.kind === "children" ? await childChange(runner, pause.questions[0].runId) : undefined);
      if (change || run.status !== "queued" || run.parentId || pin.services.length === 0) return change;
      const found = await runner.skillFor(run);
      return typeof found === "string" ? found : undefined;
    }
    // A process that knows nothing of the skill can't tell whether another does.
    const known = (await runner.env.catalog.versions(pin.skill)).length > 0;
    return known
      ? `Version ${pin.version} of ${pin.skill} is gone. Put it back beside the new one, or cancel the run.`
      : undefined;
  } catch (error) {
    return messageOf(error);
  }
}
