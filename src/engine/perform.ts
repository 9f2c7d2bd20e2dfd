import { setTimeout as sleep } from "node:timers/promises";
import { SkillError } from "../core/errors.js";
import { asInstruction, type Stop } from "../core/instructions.js";
import type { LoadedStep } from "../core/load-skill.js";
import type { Pause, StepRecord } from "../core/records.js";
import { carryOutAsk, resumeAsk } from "./ask.js";
import { Attempt } from "./attempt.js";
import { carryOutCall, resumeCall } from "./call.js";
import { stepArgument } from "./context.js";
import { type Execution, Interruption } from "./execution.js";
import { carryOutSendBack, resumeGate } from "./gate.js";
import type { StepOutcome } from "./outcome.js";
import { runLogger } from "./run-logger.js";
import { readTerminateResult } from "./terminate.js";

const LONGEST_BACKOFF_MS = 60_000;

/** A step's row, not yet committed, and what the run does next if not the next step. */
export interface Performed {
  row: StepRecord;
  pause?: Omit<Pause, "step">;
  stop?: Stop;
}

/** Tries a step as often as its policy allows. A failure is a value; only an Interruption is thrown. */
export async function perform(execution: Execution, step: LoadedStep): Promise<Performed> {
  const { run, progress, env } = execution;
  const seq = progress.rows.length;
  const paused = run.pause?.step.seq === seq && run.pause.step.name === step.name ? run.pause : undefined;
  const startedAt = paused?.step.startedAt ?? env.clock.now().getTime();
  const began = performance.now();
  let attempt = new Attempt(execution, step, paused?.step.attempts ?? 1, paused?.step.detail);

  const toRow = (status: StepRecord["status"], output?: StepRecord["output"]): StepRecord => {
    // Time spent waiting for a person is not the step's.
    const durationMs = Math.round((performance.now() - began + (paused?.step.durationMs ?? 0)) * 1000) / 1000;
    return {
      seq,
      name: step.name,
      status,
      startedAt,
      durationMs,
      attempts: attempt.number,
      output,
      detail: attempt.detail,
    };
  };

  for (;;) {
    try {
      if (execution.leaseInDoubt) await execution.confirmLease();
      if (execution.interruption) throw execution.interruption;
      execution.emit({ type: "step_started", step: step.name, attempt: attempt.number });
      const outcome = await bounded(attempt, work(attempt, paused), step.policy.timeoutMs);
      switch (outcome.kind) {
        case "output":
          return { row: toRow("done", execution.toStored(outcome.value, step.name, attempt)) };
        case "stored":
          return { row: toRow("done", outcome.output) };
        case "sent_back":
          return { row: toRow("sent_back") };
        case "pause":
          return { row: toRow("done"), pause: outcome.pause };
        case "stop":
          return { row: toRow(outcome.stop.status === "failed" ? "failed" : "stopped"), stop: outcome.stop };
      }
    } catch (thrown) {
      if (execution.interruption) throw execution.interruption;
      if (thrown instanceof Interruption) throw execution.interrupt(thrown);
      const error = execution.toError(thrown, step.name);
      attempt.detail.errors = [...(attempt.detail.errors ?? []), error];
      runLogger(execution, step.name).warn({ attempt: attempt.number, err: thrown }, "step failed");
      const retryable = !(thrown instanceof SkillError) || thrown.retryable;
      if (!retryable || attempt.number > step.policy.retries)
        return { row: toRow("failed"), stop: { status: "failed", error } };

      attempt = attempt.next();
      const wait = Math.min(step.policy.backoffMs * 2 ** (attempt.number - 2), LONGEST_BACKOFF_MS);
      await bounded(attempt, sleep(wait, undefined, { signal: attempt.signal }));
    }
  }
}

async function work(attempt: Attempt, paused: Pause | undefined): Promise<StepOutcome> {
  const { execution, step } = attempt;
  // A step that has already returned its instruction is not run again.
  const { answer } = execution.run;
  if (paused?.kind === "ask" && answer) return resumeAsk(attempt, paused, answer);
  if (paused?.kind === "gate" && answer) return resumeGate(attempt, paused, answer);
  if (paused?.kind === "vote" && answer) return (await import("./decide.js")).resumeDecision(attempt, paused, answer);
  const called = execution.inResumedStep ? await resumeCall(attempt) : undefined;
  if (called) return called;

  const returned = await step.method(stepArgument(attempt));
  attempt.throwIfAborted();
  if (step === execution.skill.terminate) return { kind: "stop", stop: readTerminateResult(returned) };
  const instruction = asInstruction(returned);
  switch (instruction?.kind) {
    case undefined:
      return { kind: "output", value: returned };
    case "stop":
      return { kind: "stop", stop: instruction.body };
    case "ask":
      return carryOutAsk(attempt, instruction.body);
    case "call":
      return carryOutCall(attempt, instruction.body);
    case "sendBack":
      return carryOutSendBack(attempt, instruction.body.findings);
    // Runs that use no model don't pay for loading these two.
    case "decide":
      return (await import("./decide.js")).carryOutDecision(attempt, instruction.body);
    case "agent":
      return (await import("./agent.js")).carryOutAgent(attempt, instruction.body);
  }
}

/** Stops waiting for `promise`, and aborts the attempt, on a time-out or an interruption. */
function bounded<T>(attempt: Attempt, promise: Promise<T>, timeoutMs?: number): Promise<T> {
  const { execution, step } = attempt;
  return new Promise((resolve, reject) => {
    const abort = (reason: Error): void => {
      clearTimeout(timer);
      reject(reason);
      attempt.abort(reason);
    };
    const timeOut = (): void =>
      abort(
        new SkillError("step_timeout", `The step "${step.name}" timed out after ${timeoutMs} ms.`, { retryable: true }),
      );
    const timer = timeoutMs === undefined ? undefined : setTimeout(timeOut, timeoutMs);
    execution.onInterrupt = abort;
    if (execution.interruption) abort(execution.interruption);
    promise.then(resolve, reject);
    if (timer) promise.catch(() => {}).then(() => clearTimeout(timer));
  });
}
