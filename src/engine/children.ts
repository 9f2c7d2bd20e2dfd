import { setMaxListeners } from "node:events";
import { SkillError } from "../core/errors.js";
import type { LoadedSkill } from "../core/load-skill.js";
import type { RunRecord } from "../core/records.js";
import type { Attempt } from "./attempt.js";
import { type ChildResult, Execution, Interruption } from "./execution.js";
import { procedureChange } from "./hold.js";
import type { Runner } from "./runner.js";
import { draftRun, newLease } from "./start.js";

const MAX_DEPTH = 16;

/**
 * A child is driven by whoever holds its parent, never by a worker of its own. So it has its
 * parent's services, and a whole tree moves together when a process dies.
 */
export async function runChild(
  runner: Runner,
  caller: Attempt,
  skill: LoadedSkill,
  input: unknown,
  key: string,
): Promise<ChildResult> {
  const { env, policy } = runner;
  const parent = caller.execution;
  const { tenant } = parent.run;
  const services = parent.ownServices;
  refuseRunaway(parent, skill);
  runner.calledSkills.set(`${skill.name}@${skill.version}`, skill);

  const find = (): Promise<RunRecord | undefined> => env.store.getByKey(skill.name, tenant, key);
  const begin = async (): Promise<Execution | undefined> => {
    const run = await draftRun(env, policy, skill, { input, key, tenant, services }, parent.run);
    const lease = newLease(run.id);
    const isNew = await parent.stored(env.store.insert(run, lease.token));
    return isNew ? new Execution(runner, { run, lease, skill, services, parent }) : undefined;
  };
  const resume = async (earlier: RunRecord): Promise<Execution | undefined> => {
    const pinned =
      earlier.pin.version === skill.version ? skill : await runner.findSkill(skill.name, earlier.pin.version);
    const change = pinned
      ? procedureChange(earlier.pin, pinned)
      : `Version ${earlier.pin.version} of ${skill.name} is gone.`;
    if (change || !pinned) throw new SkillError("run_held", `The child run ${earlier.id} cannot go on. ${change}`);
    const lease = newLease(earlier.id);
    const run = await parent.stored(env.store.claimChild(lease, parent.lease));
    return run && parent.stored(runner.resume({ run, lease, skill: pinned, services, parent }));
  };

  let run = parent.resumed ? await parent.stored(find()) : undefined;
  for (;;) {
    // A child that waits on its own children is run again, because one of them may have been answered.
    const settled = run && run.pause?.kind !== "children" && (await parent.stored(settledChild(runner, run)));
    if (settled) return settled;
    const execution = await (run ? resume(run) : begin());
    if (execution) {
      const result = await drive(runner, caller, execution);
      if (result) return { result, run: execution.run, rows: execution.progress.rows };
      if (execution.interruption?.reason === "stopping") throw new Interruption("stopping");
    }
    // The child was cancelled, or the tree has moved to another process.
    const stillHeld = await parent.stored(env.store.renew([parent.lease.token]));
    if (stillHeld.size === 0) {
      const latest = await parent.stored(env.store.get(parent.run.id));
      // A child that was started while its parent was being cancelled would otherwise stay open.
      if (execution && latest?.status === "cancelled") await parent.stored(runner.cancel(execution.run));
      throw parent.interrupt(new Interruption("lost"));
    }
    run = await parent.stored(find());
  }
}

/** A child doesn't outlive the try that called it. After a time-out it is left for the next try to continue. */
async function drive(
  runner: Runner,
  { execution: parent, signal }: Attempt,
  child: Execution,
): ReturnType<Runner["execute"]> {
  const interrupt = (): unknown => child.interrupt(parent.interruption ?? new Interruption("stopping"));
  if (signal.aborted) interrupt();
  setMaxListeners(0, signal);
  signal.addEventListener("abort", interrupt);
  parent.children ??= new Set();
  parent.children.add(child);
  try {
    return await parent.stored(runner.execute(child));
  } finally {
    parent.children.delete(child);
    signal.removeEventListener("abort", interrupt);
  }
}

async function settledChild(runner: Runner, run: RunRecord): Promise<ChildResult | undefined> {
  const rows = await runner.env.store.steps(run.id);
  const result = await runner.resultOf(run, rows);
  return result && { result, run, rows };
}

function refuseRunaway(parent: Execution, skill: LoadedSkill): void {
  const line = [skill.name];
  for (let above: Execution | undefined = parent; above; above = above.parent) line.unshift(above.skill.name);
  if (line.indexOf(skill.name) < line.length - 1) {
    throw new SkillError("call_cycle", `Skills cannot call each other in a cycle: ${line.join(" → ")}.`);
  }
  if (line.length > MAX_DEPTH)
    throw new SkillError("call_too_deep", `Calls nest ${MAX_DEPTH} deep at most: ${line.join(" → ")}.`);
}
