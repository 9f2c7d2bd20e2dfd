import type { Services } from "../core/context.js";
import type { LoadedSkill } from "../core/load-skill.js";
import type { Pin } from "../core/records.js";
import type { Runner } from "./runner.js";

/** Why `skill` cannot continue a run that started with `pin`'s steps, if it can't. */
export function procedureChange(pin: Pin, skill: LoadedSkill): string | undefined {
  const now = skill.procedure;
  const differsAt = now.findIndex((name, position) => name !== pin.steps[position]);
  if (differsAt === -1 && now.length === pin.steps.length) return undefined;
  const added = now.find((name) => !pin.steps.includes(name));
  const removed = pin.steps.find((name) => !now.includes(name));
  const change = added
    ? `"${added}" was added`
    : removed
      ? `"${removed}" was removed`
      : `"${now[differsAt]}" was moved`;
  return (
    `The step ${change} in ${pin.skill} version ${pin.version} after the run started. ` +
    "Keep the old steps under that version and give the new ones a new version, or cancel the run."
  );
}

/** Why a waiting child cannot go on, or a run between it and its root. A class that isn't known here is no reason. */
export async function childChange(runner: Runner, runId: string): Promise<string | undefined> {
  for (let run = await runner.load(runId); run.parentId; run = await runner.load(run.parentId)) {
    const skill = await runner.findSkill(run.pin.skill, run.pin.version);
    const change = skill && procedureChange(run.pin, skill);
    if (change) return change;
  }
  return undefined;
}

/** Why the run cannot go on with these services, if it lacks one that its first call brought. */
export function lostService(
  { services, overrides = [] }: Pin,
  brought: Services | undefined,
  own: Services,
): string | undefined {
  const lost = services.find(
    (name) => (brought?.[name] ?? (overrides.includes(name) ? undefined : own[name])) === undefined,
  );
  return (
    lost &&
    `The call that started it brought the service "${lost}", which this process doesn't have. Pass it again in \`services\`.`
  );
}
