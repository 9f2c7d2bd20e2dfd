import type { RunOutcome } from "../store/experience-rollouts.js";
import type { Rollout, Tally } from "./types.js";

// A canary is looked at again and again, so each look must be far stricter than the 1% allowed overall.
const SIGNIFICANCE = 1e-5;
const LEAST_GAP = 0.02;
const SAMPLE_WANTED = 500;
const LARGEST_WINDOW = 20_000;

/** How many of a skill's latest runs to read, for about 500 on the smaller side. */
export function windowFor(percent: number): number {
  return Math.min(Math.ceil((SAMPLE_WANTED * 100) / Math.min(percent, 100 - percent)), LARGEST_WINDOW);
}

/** Counts `outcomes`, which are newest first. The canary's runs count only after the run id `since`. */
export function sampleOf(
  outcomes: readonly RunOutcome[],
  { canary, stable, since, minRuns }: { canary: string; stable?: string; since: string; minRuns: number },
): Rollout["sample"] {
  const begun = outcomes.filter(({ status }) => status !== "queued" && status !== "cancelled");
  const count = (runs: readonly RunOutcome[]): Tally => ({
    runs: runs.length,
    failed: runs.filter(({ status }) => status === "failed").length,
  });
  const canaries = begun.filter(({ id, version }) => version === canary && id > since);
  const stables = begun.filter(({ version }) => version === stable);
  // Runs of the same period share any outage. Earlier ones stand in only while there are too few of those.
  const first = canaries.at(-1)?.id ?? since;
  const alongside = stables.filter(({ id }) => id > first);
  return { canary: count(canaries), stable: count(alongside.length >= minRuns ? alongside : stables) };
}

/** Whether the canary fails more often than the stable version, by more than chance and by enough to matter. */
export function isClearlyWorse(canary: Tally, stable: Tally, minRuns: number): boolean {
  if (canary.runs < minRuns || stable.runs < minRuns) return false;
  if (canary.failed / canary.runs - stable.failed / stable.runs < LEAST_GAP) return false;
  return chanceOfSoManyFailures(canary, stable) < SIGNIFICANCE;
}

/** Fisher's exact test, one-sided: the chance that the canary has this many of the failures if both are alike. */
function chanceOfSoManyFailures(canary: Tally, stable: Tally): number {
  const failed = canary.failed + stable.failed;
  const allWays = logChoose(canary.runs + stable.runs, failed);
  let term = Math.exp(logChoose(canary.runs, canary.failed) + logChoose(stable.runs, stable.failed) - allWays);
  let chance = 0;
  for (let own = canary.failed; own <= Math.min(canary.runs, failed); own++) {
    chance += term;
    term *= ((canary.runs - own) * (failed - own)) / ((own + 1) * (stable.runs - failed + own + 1));
  }
  return chance;
}

function logChoose(total: number, chosen: number): number {
  let sum = 0;
  for (let index = 1; index <= chosen; index++) sum += Math.log((total - chosen + index) / index);
  return sum;
}
