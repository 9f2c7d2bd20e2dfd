import { expect, test } from "vitest";
// A thousand trials are millions of runs, so they go to the rule itself. test/bench/canary.js uses a runtime.
import { isClearlyWorse } from "../../dist/src/governance/comparison.js";
import { seeded } from "../support/deciding.js";

/** How many runs a 10% canary got before its rollback, if it had one. It is judged after every one of them. */
function trial(seed, stableRate, canaryRate) {
  const random = seeded(seed);
  const canary = { runs: 0, failed: 0 };
  const stable = { runs: 0, failed: 0 };
  while (canary.runs < 500) {
    const [side, rate] = random() < 0.1 ? [canary, canaryRate] : [stable, stableRate];
    side.runs++;
    if (random() < rate) side.failed++;
    if (side === canary && isClearlyWorse(canary, stable, 20)) return canary.runs;
  }
}

const rollbacks = (count, ...rates) =>
  Array.from({ length: count }, (_, seed) => trial(seed * 7919, ...rates)).filter(Boolean);

test.each([0.01, 0.05, 0.3])(
  "an equally good canary, failing at %d, is rolled back in under one trial in 100",
  (rate) => {
    expect(rollbacks(500, rate, rate).length).toBeLessThan(5);
  },
);

test("a canary that fails at 25% against 5% is always rolled back, and never before the minimum sample", () => {
  const after = rollbacks(200, 0.05, 0.25);
  expect(after).toHaveLength(200);
  expect(Math.min(...after)).toBeGreaterThanOrEqual(20);
});
