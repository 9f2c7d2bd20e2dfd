import type { LoadedSkill } from "../core/load-skill.js";
import type { Pin } from "../core/records.js";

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
