import { SkillError } from "../core/errors.js";
import type { Environment } from "../engine/environment.js";
import { newId, requireSkill } from "../engine/start.js";
import { cached } from "../experience/cached.js";
import { percent } from "../experience/percent.js";
import { watchRevision } from "../store/experience-marks.js";
import { recentOutcomes, setVersionState, type VersionState, versionStates } from "../store/experience-rollouts.js";
import { isClearlyWorse, sampleOf, windowFor } from "./comparison.js";
import { goesToCanary, planOf } from "./rollout-plan.js";
import { type RolloutSettings, rolloutSource } from "./rollout-source.js";
import type { Rollout, RolloutChange, Tally } from "./types.js";

const LOOK_EVERY_MS = 1000;
const FEWEST_PICKS_BETWEEN_LOOKS = 5;

type Plan = Omit<Rollout, "sample">;

/** Sends new runs to versions, and takes back a canary that fails. */
export class Rollouts {
  readonly #env: Environment;
  readonly #settings: () => Promise<RolloutSettings>;
  readonly #revision: () => Promise<number>;
  #states: { revision: number; of(skill: string): Promise<VersionState[]> } | undefined;
  /** By skill: its canary is looked at after this many more runs go to it, or at the first one after this time. */
  readonly #nextLook = new Map<string, { picks: number; at: number }>();

  constructor(env: Environment, given?: unknown) {
    this.#env = env;
    this.#settings = rolloutSource(env, given);
    this.#revision = watchRevision(env.database);
  }

  async choose(skill: string, versions: readonly string[], key: string | undefined): Promise<string> {
    const plan = await this.#plan(skill, versions);
    const { canary, stable = canary } = plan;
    if (!goesToCanary(plan, key)) return stable;
    // A rollback changes only where new runs go, so this is the place to look, and it needs no worker.
    const next = this.#nextLook.get(skill);
    if (plan.state !== "canary" || (next && --next.picks > 0 && performance.now() < next.at)) return canary;
    return (await this.#look(plan)).rolledBack ? stable : canary;
  }

  async list(only?: string): Promise<Rollout[]> {
    if (only !== undefined) return [await this.#describe(only)];
    const { catalog } = this.#env;
    const settings = await this.#settings();
    const rollouts: Rollout[] = [];
    for (const skill of new Set([...(await catalog.entries()).map(({ name }) => name), ...settings.keys()])) {
      if (settings.has(skill) || (await catalog.versions(skill)).length > 1) rollouts.push(await this.#describe(skill));
    }
    return rollouts;
  }

  async change(skill: string, state: VersionState["state"], change: RolloutChange = {}): Promise<Rollout> {
    const plan = await this.#plan(skill, await this.#versionsOf(skill));
    if (plan.stable === undefined)
      throw new SkillError("invalid_rollout", `${skill} has no version to use in place of ${plan.canary}.`);
    await this.#set(plan, state, change);
    return this.#describe(skill);
  }

  async #describe(skill: string): Promise<Rollout> {
    const versions = await this.#versionsOf(skill);
    const { sample } = await this.#look(await this.#plan(skill, versions));
    return { ...(await this.#plan(skill, versions)), sample };
  }

  async #look(plan: Plan): Promise<{ sample: Rollout["sample"]; rolledBack: boolean }> {
    const { skill, canary, stable, state } = plan;
    // Runs that start meanwhile don't look too.
    const next = { picks: Number.POSITIVE_INFINITY, at: performance.now() + LOOK_EVERY_MS };
    this.#nextLook.set(skill, next);
    const { minRuns = 1, percent: share = 50 } = (await this.#settings()).get(skill) ?? {};
    const last = (await this.#statesOf(skill)).find(({ version }) => version === canary);
    const since = last?.state === "canary" ? last.afterRun : "";
    const outcomes = await recentOutcomes(this.#env.database, skill, windowFor(share));
    const sample = sampleOf(outcomes, { canary, stable, since, minRuns });
    // The larger the sample, the less one more run can change.
    next.picks = Math.max(FEWEST_PICKS_BETWEEN_LOOKS, sample.canary.runs / 2);
    if (state !== "canary" || !isClearlyWorse(sample.canary, sample.stable, minRuns))
      return { sample, rolledBack: false };

    const told = ({ failed, runs }: Tally): string => `${failed} of ${runs} runs (${percent(failed / runs)})`;
    const reason = `Version ${canary} failed ${told(sample.canary)}, and version ${stable} ${told(sample.stable)}.`;
    if (await this.#set(plan, "rolled_back", { by: "skillwright", reason }, since))
      this.#env.logger.warn({ skill }, `The canary was rolled back. ${reason}`);
    return { sample, rolledBack: true };
  }

  #set(plan: Plan, state: VersionState["state"], change: RolloutChange, ifAfterRun?: string): Promise<boolean> {
    const { database, clock, secrets } = this.#env;
    const reason = change.reason ? secrets.hideInMessage(change.reason) : null;
    const made = { by: change.by ?? "unknown", at: clock.now().getTime(), reason };
    return setVersionState(
      database,
      plan.skill,
      { version: plan.canary, state, afterRun: newId(), ...made },
      ifAfterRun,
    );
  }

  async #plan(skill: string, versions: readonly string[]): Promise<Plan> {
    return planOf(skill, versions, (await this.#settings()).get(skill), await this.#statesOf(skill));
  }

  async #statesOf(skill: string): Promise<VersionState[]> {
    const revision = await this.#revision();
    if (this.#states?.revision !== revision)
      this.#states = { revision, of: cached((name) => versionStates(this.#env.database, name)) };
    return this.#states.of(skill);
  }

  async #versionsOf(skill: string): Promise<readonly string[]> {
    const versions = await this.#env.catalog.versions(skill);
    if (versions.length === 0) await requireSkill(this.#env.catalog, skill);
    return versions;
  }
}
