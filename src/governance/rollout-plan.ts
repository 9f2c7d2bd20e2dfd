import { createHash } from "node:crypto";
import { listChoices, SkillError } from "../core/errors.js";
import type { VersionState } from "../store/experience-rollouts.js";
import type { RolloutSetting } from "./rollout-settings.js";
import type { Rollout } from "./types.js";

/** Where a skill's new runs go, given what is configured and what has been done since. */
export function planOf(
  skill: string,
  versions: readonly string[],
  setting: RolloutSetting | undefined,
  states: readonly VersionState[],
): Omit<Rollout, "sample"> {
  const lastOf = (version: string): VersionState | undefined => states.find((each) => each.version === version);
  const canary = setting?.canary ?? versions.at(-1) ?? "";
  const earlier = versions.slice(0, versions.indexOf(canary));
  const stable = setting?.stable ?? earlier.findLast((version) => lastOf(version)?.state !== "rolled_back");
  const missing = [canary, stable].find((version) => version !== undefined && !versions.includes(version));
  if (missing !== undefined || (setting && (stable ?? canary) === canary)) {
    const problem = missing === undefined ? "has no stable version beside its canary" : `names version "${missing}"`;
    throw new SkillError("invalid_rollout", `The rollout of ${skill} ${problem}. It has: ${listChoices(versions)}.`);
  }

  const last = lastOf(canary);
  const state = last && last.state !== "canary" ? last.state : setting ? "canary" : "newest";
  const shares = { newest: 100, promoted: 100, canary: setting?.percent ?? 0, rolled_back: stable ? 0 : 100 };
  const change = last && { by: last.by, reason: last.reason ?? undefined, at: new Date(last.at) };
  return { skill, versions, state, canary, stable, percent: shares[state], change };
}

/** A key keeps its place for as long as the canary is the same, so raising the share only adds keys. */
export function goesToCanary({ skill, canary, percent }: Omit<Rollout, "sample">, key: string | undefined): boolean {
  if (key === undefined) return Math.random() * 100 < percent;
  const place = createHash("sha256").update(`${skill}\0${canary}\0${key}`).digest().readUInt32BE();
  return (place / 2 ** 32) * 100 < percent;
}
