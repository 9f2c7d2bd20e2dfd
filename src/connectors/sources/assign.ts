import type { StepContext } from "../../core/context.js";
import { SkillError } from "../../core/errors.js";
import { isKnownAs, openSource, type SourceStep, type TaskSource } from "./source.js";

export interface Assignment {
  /** The task's id, as its record has it. */
  id: string;
  /** As the tracker shows them, or their account's id, user name or mail address. */
  person: string;
}

export interface AssignmentResult extends Assignment {
  /** "assigned": read back from the tracker. "taken": somebody else had it, and keeps it. "refused": see `problem`. */
  status: "assigned" | "taken" | "refused";
  problem?: string;
}

type Writable = TaskSource & Required<Pick<TaskSource, "assign" | "assignees">>;

/** Throws unless the source is set up and can assign. Call it early, before anybody is asked to approve. */
export async function requireAssignable(step: SourceStep, source: string): Promise<void> {
  await openWritable(step, source);
}

/**
 * Assigns each task that nobody holds, and reads it back. One task's refusal is a result. An outage or a bad token
 * throws, and a later try of the step goes on from there.
 */
export async function assignTasks(
  step: SourceStep & Pick<StepContext, "once">,
  from: string,
  assignments: readonly Assignment[],
): Promise<AssignmentResult[]> {
  const source = await openWritable(step, from);
  const results: AssignmentResult[] = [];
  for (const { id, person } of assignments) {
    const key = JSON.stringify(["assign", from, id, person]);
    results.push({ id, person, ...(await step.once(key, () => assignOne(source, { id, person }, step.signal))) });
  }
  return results;
}

async function openWritable(step: SourceStep, from: string): Promise<Writable> {
  const { name, source } = await openSource(step, from);
  if (source.assign && source.assignees) return source as Writable;
  throw new SkillError(
    "invalid_config",
    `The source ${name} can't assign tasks: it needs \`assign\` and \`assignees\`.`,
  );
}

async function assignOne(
  source: Writable,
  { id, person }: Assignment,
  signal: AbortSignal,
): Promise<Omit<AssignmentResult, keyof Assignment>> {
  signal.throwIfAborted();
  try {
    let holders = await source.assignees(id, signal);
    if (holders.length === 0) {
      await source.assign(id, person, signal);
      holders = await source.assignees(id, signal);
    }
    if (holders.some((holder) => isKnownAs(holder, person))) return { status: "assigned" };
    if (holders.length > 0)
      return { status: "taken", problem: `Held by ${holders.map(({ name }) => name).join(", ")}.` };
    const advice = "Check that the token may assign, and that this person may be assigned.";
    return { status: "refused", problem: `The tracker took the request, but the task is still unassigned. ${advice}` };
  } catch (error) {
    if (error instanceof SkillError && error.code === "source_refused")
      return { status: "refused", problem: error.message };
    throw error;
  }
}
