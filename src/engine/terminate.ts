import { SkillError } from "../core/errors.js";
import { asInstruction, type Stop } from "../core/instructions.js";
import type { Outcome, StepRecord } from "../core/records.js";
import type { Risk, RunResult } from "../core/result.js";
import { parseOrThrow } from "../core/schema.js";
import { StoredValue } from "../core/values.js";
import { announce } from "./announce.js";
import type { Execution } from "./execution.js";
import { endedResult } from "./result.js";

// A smaller artifact isn't worth comparing with the steps' outputs.
const SHARED_FROM_LENGTH = 2048;

/**
 * The one way that a run ends in the process that holds it. Without `stop`, the run succeeded and its
 * artifacts are the steps' outputs. `lastRow` is committed together with the ending.
 */
export async function terminate(execution: Execution, stop?: Stop, lastRow?: StepRecord): Promise<RunResult> {
  const { env, run, lease, progress } = execution;
  if (lastRow) progress.add(lastRow);
  let status = stop?.status ?? "success";
  let ended: { outcome: Outcome; artifacts?: StoredValue };
  try {
    ended = toOutcome(execution, stop, lastRow?.name);
  } catch (error) {
    status = "failed";
    ended = { outcome: { error: execution.toError(error) } };
  }
  const { outcome, artifacts } = ended;
  const ending = { status, outcome, figures: progress.figures(), at: env.clock.now().getTime() };
  await execution.fenced(env.store.finish(lease, ending, lastRow));
  if (lastRow) announce(execution, lastRow);
  return endedResult(run.id, status, outcome, progress, artifacts);
}

/** Reads what a skill's own `terminate` returned. */
export function readTerminateResult(returned: unknown): Stop {
  const instruction = asInstruction(returned);
  if (instruction?.kind === "stop") return instruction.body;
  if (!instruction && typeof returned === "object" && returned !== null && "artifacts" in returned) {
    return { status: "success", ...returned } as Stop;
  }
  throw new SkillError("invalid_output", "`terminate` must return { artifacts, risks? }.");
}

function toOutcome(
  execution: Execution,
  stop: Stop | undefined,
  step?: string,
): { outcome: Outcome; artifacts?: StoredValue } {
  const { skill, progress } = execution;
  const schema = skill.definition.output;
  if (!stop && !schema) {
    return { outcome: { fromSteps: Object.fromEntries(skill.procedure.map((name) => [name, name])) } };
  }
  const { status = "success", risks: ownRisks = [] } = stop ?? {};
  if (!["success", "failed", "cancelled"].includes(status)) {
    throw new SkillError(
      "invalid_output",
      `A run ends as success, failed or cancelled, not "${status}". To wait, use ask().`,
    );
  }

  let artifacts: unknown = stop
    ? (stop.artifacts ?? {})
    : Object.fromEntries([...progress.outputs].map(([name, output]) => [name, output.read()]));
  if (status === "success" && schema) {
    artifacts = parseOrThrow(
      schema,
      artifacts,
      "invalid_output",
      "The artifacts don't match the skill's output schema",
    );
  }
  const risks = ownRisks.map((risk) => execution.toRisk(risk));
  const { own, fromSteps } = splitShared(artifacts, progress.outputs);
  const stored = execution.toStored(own, "artifacts", { addRisk: (risk: Risk) => risks.push(risk) });
  const outcome: Outcome = { artifacts: stored.text, fromSteps, risks };
  if (status === "failed") {
    const { code = "stopped", message = risks[0]?.message ?? "The skill stopped the run as failed." } =
      stop?.error ?? {};
    outcome.error = { ...(step && { step }), ...stop?.error, code, message: execution.secrets.hideInMessage(message) };
  }
  return { outcome, artifacts: stored };
}

/** Replaces each artifact that equals a large step output by a reference to that step. */
function splitShared(
  artifacts: unknown,
  outputs: Map<string, StoredValue>,
): { own: unknown; fromSteps?: Record<string, string> } {
  const large = [...outputs].filter(([, output]) => output.text.length >= SHARED_FROM_LENGTH);
  if (large.length === 0 || artifacts?.constructor !== Object) return { own: artifacts };
  const own: Record<string, unknown> = { ...artifacts };
  const fromSteps: Record<string, string> = {};
  for (const [name, value] of Object.entries(own)) {
    const { text } = StoredValue.of(value, `artifacts.${name}`);
    const [step] = large.find(([, output]) => output.text === text) ?? [];
    if (step === undefined) continue;
    fromSteps[name] = step;
    own[name] = null;
  }
  return { own, fromSteps };
}
