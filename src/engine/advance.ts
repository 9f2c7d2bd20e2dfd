import type { LoadedStep } from "../core/load-skill.js";
import type { Pause } from "../core/records.js";
import type { RunResult } from "../core/result.js";
import { traced } from "../telemetry/traces.js";
import { announce } from "./announce.js";
import { type Execution, Interruption } from "./execution.js";
import { type Performed, perform } from "./perform.js";
import { waitingResult } from "./result.js";
import { terminate } from "./terminate.js";

// Each step of a run may lose a process or two. Far more means that the run is what kills them.
const SPARE_TAKEOVERS = 25;

/**
 * Takes a run from its first unfinished step until it ends or parks. Gives undefined if it should be
 * claimed again at once, and throws an Interruption if this process must let go of it.
 */
export async function advance(execution: Execution): Promise<RunResult | undefined> {
  const { skill, progress, run } = execution;
  if (run.takeovers > progress.rows.length + SPARE_TAKEOVERS) {
    const message = `The process running it died ${run.takeovers} times. Look for a step that exits or runs out of memory.`;
    return terminate(execution, { status: "failed", error: { code: "crash_loop", message } });
  }

  for (let step = skill.steps[progress.position]; step; step = skill.steps[progress.position]) {
    if (execution.shouldYield) execution.interrupt(new Interruption("stopping"));
    const { row, pause, stop } = await performTraced(execution, step);
    if (pause) return park(execution, { ...pause, step: row });
    if (stop) return terminate(execution, stop, row);
    // With no code of the skill's left to run, the last row shares the run's final commit.
    if (row.status === "done" && step === skill.steps.at(-1) && !skill.terminate)
      return terminate(execution, undefined, row);
    try {
      await execution.fenced(execution.env.store.addStep(execution.lease, row));
    } catch (error) {
      if (error instanceof Interruption) throw error;
      return terminate(execution, { status: "failed", error: execution.toError(error, step.name) });
    }
    progress.add(row);
    announce(execution, row);
  }

  if (!skill.terminate) return terminate(execution);
  const { stop, row } = await performTraced(execution, skill.terminate);
  return terminate(execution, stop && { ...stop, risks: [...(row.detail.risks ?? []), ...(stop.risks ?? [])] });
}

const performTraced = (execution: Execution, step: LoadedStep): Promise<Performed> =>
  traced({ kind: "step", run: execution.run, step: step.name }, () => perform(execution, step));

async function park(execution: Execution, pause: Pause): Promise<RunResult | undefined> {
  const { env, lease, run, progress } = execution;
  const status = await execution.fenced(env.store.park(lease, pause, run.wakes));
  if (status === "queued") return undefined;
  run.pause = pause;
  return waitingResult(run, pause, progress);
}
