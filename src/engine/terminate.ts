import { SkillError } from "../core/errors.js";
import { asInstruction, type Stop } from "../core/instructions.js";
import type { Outcome, StepRecord } from "../core/records.js";
import type { Risk, RunResult } from "../core/result.js";
import { parseOrThrow } from "../core/schema.js";
import type { StoredValue } from "../core/values.js";
import { announce } from "./announce.js";
import type { Execution } from "./execution.js";
import { endedResult } from "./result.js";

// A smaller output isn't worth searching for the artifacts.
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
    return { outcome: { fromSteps: Object.fromEntries(skill.procedure.map((name) => [name, { step: name }])) } };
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

/** Replaces each artifact that a large step output already holds by a reference to it. */
function splitShared(
  artifacts: unknown,
  outputs: Map<string, StoredValue>,
): { own: unknown } & Pick<Outcome, "fromSteps"> {
  const large = [...outputs].filter(([, output]) => output.childId || output.text.length >= SHARED_FROM_LENGTH);
  if (large.length === 0 || artifacts?.constructor !== Object) return { own: artifacts };
  const own: Record<string, unknown> = { ...artifacts };
  const fromSteps: Outcome["fromSteps"] = {};
  for (const [name, value] of Object.entries(own)) {
    if (typeof value === "string" ? value.length < SHARED_FROM_LENGTH : typeof value !== "object" || !value) continue;
    for (const [step, output] of large) {
      const place = output.find(value);
      if (!place) continue;
      fromSteps[name] = { step, ...place };
      own[name] = null;
      break;
    }
  }
  return { own, fromSteps };
}
