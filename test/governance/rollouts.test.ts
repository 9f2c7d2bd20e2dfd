import { join } from "node:path";
import { ask } from "skillwright";
import { expect, test } from "vitest";
import { z } from "zod";
import { seeded } from "../support/deciding.js";
import { eventually } from "../support/processes.js";
import { tempDir, writeFiles } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

const versionOf = (version, fails = (_input) => false) => {
  const work = ({ input }) => {
    if (fails(input)) throw new Error("Broken");
    return input === "ask" ? ask({ question: "Go on?", answer: z.boolean() }) : null;
  };
  return skillOf("job", { work, which: () => version }, { version });
};
const canaryAt = (percent) => ({ rollouts: { job: { canary: "2", percent } } });
const versionRun = async (runtime, ctx = {}) => (await runtime.runSkill("job", { input: 0, ...ctx })).artifacts.which;

/** The keys, of `count`, that go to version 2. */
async function canaryKeys(runtime, count) {
  const found = [];
  for (let from = 0; from < count; from += 500) {
    const keys = Array.from({ length: 500 }, (_, index) => `order-${from + index}`);
    const versions = await Promise.all(keys.map((key) => versionRun(runtime, { key })));
    found.push(...keys.filter((_, index) => versions[index] === "2"));
  }
  return found;
}

test("a 10% canary gets 8 to 12% of 10,000 keys, and keeps them in another store and at a larger share", async () => {
  const skills = [versionOf("1"), versionOf("2")];
  const keys = await canaryKeys(testRuntime(skills, canaryAt(10)), 10_000);
  expect(keys.length).toBeGreaterThanOrEqual(800);
  expect(keys.length).toBeLessThanOrEqual(1200);
  const early = keys.filter((key) => Number(key.slice(6)) < 1000);
  expect(await canaryKeys(testRuntime(skills, canaryAt(10)), 1000)).toEqual(early);
  expect(await canaryKeys(testRuntime(skills, canaryAt(30)), 1000)).toEqual(expect.arrayContaining(early));
}, 120_000);

test("a failing canary is rolled back with no worker, for every process, with the reason", async () => {
  const skills = [versionOf("1"), versionOf("2", () => true)];
  const options = { ...canaryAt(20), store: join(tempDir(), "runs.db") };
  const runtime = testRuntime(skills, options);
  for (let key = 0; key < 300; key++) await versionRun(runtime, { key: `${key}` });
  const failed = await runtime.listRuns({ status: "failed" });
  expect(failed.length).toBeGreaterThanOrEqual(20);
  expect(failed.length).toBeLessThanOrEqual(30);

  const other = testRuntime(skills, options);
  expect(await canaryKeys(other, 500)).toEqual([]);
  const reason = expect.stringMatching(/Version 2 failed \d+ of \d+ runs \(100%\), and version 1 0 of/);
  expect(await other.listRollouts()).toMatchObject([
    { state: "rolled_back", percent: 0, change: { by: "skillwright", reason } },
  ]);
  // After a restart the old failures don't count.
  expect(await other.restartRollout("job")).toMatchObject({
    state: "canary",
    percent: 20,
    sample: { canary: { runs: 0 } },
  });
});

test("an outage that hits both versions, after a long good record, rolls nothing back", async () => {
  const fails = (input) => input === "outage";
  const runtime = testRuntime([versionOf("1", fails), versionOf("2", fails)], canaryAt(30));
  await Promise.all(Array.from({ length: 1000 }, () => versionRun(runtime, { version: "1" })));
  for (let key = 0; key < 200; key++) await versionRun(runtime, { input: "outage", key: `${key}` });
  expect(await runtime.listRollouts()).toMatchObject([{ state: "canary" }]);
});

test("an equally good canary stays, and one that fails three times as often goes", async () => {
  const stateAt = async (rate) => {
    const random = seeded(7);
    const runtime = testRuntime(
      [versionOf("1", () => random() < 0.1), versionOf("2", () => random() < rate)],
      canaryAt(25),
    );
    await canaryKeys(runtime, 1500);
    return (await runtime.listRollouts())[0].state;
  };
  expect([await stateAt(0.1), await stateAt(0.3)]).toEqual(["canary", "rolled_back"]);
});

test("a pin wins, and a started run stays on its version through a rollback", async () => {
  const runtime = testRuntime([versionOf("1"), versionOf("2")], canaryAt(0));
  expect(await versionRun(runtime)).toBe("1");
  await runtime.promoteRollout("job");
  const { runId } = await runtime.runSkill("job", { input: "ask" });
  expect(await versionRun(runtime, { version: "1" })).toBe("1");
  await runtime.rollBack("job", { by: "dev-1", reason: "Too slow." });
  expect([await versionRun(runtime), await versionRun(runtime, { version: "2" })]).toEqual(["1", "2"]);
  expect((await runtime.answer(runId, true)).artifacts.which).toBe("2");
});

test("with no rollout the newest version runs, and a rollback holds until there is a newer one", async () => {
  const store = join(tempDir(), "runs.db");
  const runtime = testRuntime([versionOf("1"), versionOf("2")], { store });
  expect(await versionRun(runtime)).toBe("2");
  await runtime.rollBack("job");
  expect(await versionRun(runtime)).toBe("1");
  const later = testRuntime([versionOf("1"), versionOf("2"), versionOf("10")], { store });
  expect(await later.listRollouts()).toMatchObject([{ state: "newest", canary: "10", stable: "1" }]);
  await expect(testRuntime([versionOf("1")]).rollBack("job")).rejects.toMatchObject({ code: "invalid_rollout" });
});

test("index/policy.yaml is followed as it changes, and a slip in it leaves the last shares in force", async () => {
  const projectDir = tempDir();
  const write = (rollout) => writeFiles(projectDir, { "index/policy.yaml": `rollouts:\n  job: ${rollout}\n` });
  const errors = [];
  const quiet = () => {};
  const logger = { error: (line) => errors.push(line), info: quiet, warn: quiet, debug: quiet, child: () => logger };
  const start = () => testRuntime([versionOf("1"), versionOf("2")], { projectDir, logger });
  write("{ canary: 2, percent: 0% }");
  const runtime = start();
  expect(await versionRun(runtime)).toBe("1");
  write('{ canary: "2", percent: "100" }');
  await eventually(async () => expect(await versionRun(runtime)).toBe("2"));
  write("{ canary: 2, share: 0 }");
  await eventually(async () => expect([await versionRun(runtime), errors.length]).toEqual(["2", 1]));
  await expect(versionRun(start())).rejects.toThrow(/policy.yaml:2: .*share/);
});

test.each([
  [{ canary: "3", percent: 10 }, /names version "3". It has: 1, 2/],
  [{ canary: "1", percent: 10 }, /no stable version/],
  [{ canary: "2", percent: 110 }, /percent/],
])("the rollout %j is refused", async (job, message) => {
  await expect(versionRun(testRuntime([versionOf("1"), versionOf("2")], { rollouts: { job } }))).rejects.toThrow(
    message,
  );
});
