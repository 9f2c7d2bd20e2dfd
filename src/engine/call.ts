import { SkillError } from "../core/errors.js";
import type { Call } from "../core/instructions.js";
import { type LoadedSkill, loadSkill } from "../core/load-skill.js";
import { notesOf } from "../core/notes.js";
import type { StepDetail } from "../core/records.js";
import { StoredValue } from "../core/values.js";
import type { Attempt } from "./attempt.js";
import type { ChildResult } from "./execution.js";
import type { StepOutcome } from "./outcome.js";
import { parseInput } from "./start.js";

const MAX_CHILDREN = 10_000;
const PLAN = "skillwright:call";

interface Plan extends Omit<Call, "children"> {
  children: { name: string; version: string; input: unknown }[];
  /** The risks and notes that the step added before it returned. */
  detail: StepDetail;
}

export async function carryOutCall(attempt: Attempt, call: Call): Promise<StepOutcome> {
  const { driver } = attempt.execution;
  if (call.children.length > MAX_CHILDREN) {
    throw new SkillError("invalid_call", `One step can call ${MAX_CHILDREN} children, not ${call.children.length}.`);
  }
  const skills: LoadedSkill[] = [];
  for (const { skill, input } of call.children) {
    const found = typeof skill === "string" ? await driver.findSkill(skill) : loadSkill(skill);
    if (!found) throw new SkillError("unknown_skill", `The step calls "${skill}", but there is no such skill.`);
    // Before the plan is recorded, or no mending of the step could change it.
    await parseInput(found, input);
    skills.push(found);
  }
  const children = skills.map(({ name, version }, index) => ({ name, version, input: call.children[index]?.input }));
  const plan = await attempt.once<Plan>(PLAN, () => ({ ...call, children, detail: attempt.detail }));
  // An earlier try's plan stands, whatever the step returned this time.
  const byName = new Map(skills.map((skill) => [skill.name, skill]));
  const planned = plan.children.map(({ name }) => byName.get(name));
  if (planned.every((skill) => skill !== undefined)) return runChildren(attempt, plan, planned);
  throw new SkillError("invalid_call", "The step calls other skills than it did on its first try.");
}

/** Goes on with the children that the step called before, if it did and their classes are known here. */
export async function resumeCall(attempt: Attempt): Promise<StepOutcome | undefined> {
  const plan = await attempt.recorded<Plan>(PLAN);
  if (!plan) return undefined;
  const skills: LoadedSkill[] = [];
  for (const { name, version } of plan.children) {
    const skill = await attempt.execution.driver.findSkill(name, version);
    if (!skill) return undefined;
    skills.push(skill);
  }
  Object.assign(attempt.detail, plan.detail);
  return runChildren(attempt, plan, skills);
}

async function runChildren(attempt: Attempt, plan: Plan, skills: LoadedSkill[]): Promise<StepOutcome> {
  const { execution, detail } = attempt;
  const children: ChildResult[] = [];
  execution.called = children;
  const waiting = skills.entries();
  let halted = false;
  const lane = async (): Promise<void> => {
    for (const [index, skill] of waiting) {
      if (halted) return;
      try {
        attempt.throwIfAborted();
        const child = await execution.driver.runChild(
          attempt,
          skill,
          plan.children[index]?.input,
          `${attempt.idempotencyKey}:${index}`,
        );
        children[index] = child;
        halted ||= child.result.status === "failed" || child.result.status === "cancelled";
      } catch (error) {
        halted = true;
        throw error;
      }
    }
  };
  // Children already under way finish even when one fails, so that a retry needn't repeat them.
  const lanes = await Promise.allSettled(Array.from({ length: Math.min(plan.concurrency, skills.length) }, lane));
  if (execution.called === children) execution.called = undefined;
  for (const ended of lanes) if (ended.status === "rejected") throw ended.reason;

  const started = children.filter(Boolean);
  detail.children = started.map(({ run }) => run.id);
  const [question, ...moreQuestions] = started.flatMap(({ run, result }) =>
    result.status === "need_human_input" ? (run.pause?.questions ?? []) : [],
  );
  if (question && !halted)
    return { kind: "pause", pause: { kind: "children", questions: [question, ...moreQuestions] } };

  // A thousand children with the same risk raise it once.
  const risks = new Map(started.flatMap(({ result }) => result.risks.map((risk) => [JSON.stringify(risk), risk])));
  for (const risk of risks.values()) attempt.addRisk(risk);
  for (const { rows } of started) {
    if (rows.some((row) => row.detail.workspace)) detail.workspace = true;
    const notes = notesOf(rows);
    if (notes.length > 0) detail.notes = [...(detail.notes ?? []), ...notes];
  }
  for (const { run, result } of started) {
    const child = `${run.pin.skill}, run ${run.id}`;
    if (result.status === "cancelled") throw new SkillError("child_cancelled", `The child ${child} was cancelled.`);
    // The child's own code is what tells a caller how to mend it.
    if (result.status === "failed") throw new SkillError(result.error.code, `${result.error.message} (in ${child})`);
  }
  // Many children's artifacts are copied, or reading this step would take a query for each.
  if (plan.many) return { kind: "output", value: started.map(({ result }) => result.artifacts) };
  const { run, result } = started[0] as ChildResult;
  return { kind: "stored", output: StoredValue.ofChild(run.id, result.artifacts) };
}
