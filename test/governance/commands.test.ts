import { expect, test } from "vitest";
import { anthropicStandIn } from "../support/anthropic-stand-in.js";
import { RATER_SOURCE, rated } from "../support/deciding.js";
import { cli, tempProject, writeFiles } from "../support/project.js";

async function project(files = {}) {
  const api = await anthropicStandIn(() => rated("low"));
  const dir = tempProject({ "skills/rater/skill.js": RATER_SOURCE, ...files });
  const command = (...args) => cli(dir, args, api.env);
  const json = async (...args) => JSON.parse((await command(...args, "--json")).stdout);
  return { api, dir, command, json, run: (text) => json("run", "rater", "--text", text) };
}

test("a wrong decision, a correction, a lesson in the next request; withdrawn, it is gone", async () => {
  const { api, command, json, run } = await project();
  const { runId } = await run("My exports vanished");
  expect(await command("correct", runId, "rate", "dire")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("severity"),
  });
  const { lesson } = await json("correct", runId, "rate", "high", "--reason", "That is lost data.");
  expect(lesson).toMatchObject({
    status: "active",
    runs: [runId],
    text: expect.stringContaining('from "low" to "high"'),
  });

  const next = await run("The archive is empty");
  expect(api.requests.at(-1).system).toContain(lesson.text);
  expect((await command("show", next.runId)).stdout).toContain(lesson.text);
  expect((await run("My exports vanished")).artifacts.rate.severity).toBe("high");
  expect((await command("lessons")).stdout).toContain(`Lesson ${lesson.id} for rater rate (active)`);

  await command("lessons", "withdraw", lesson.id);
  await run("Nothing is left of my files");
  expect(api.requests).toHaveLength(3);
  expect(api.requests.at(-1).system).not.toContain("People have corrected");

  const evaluated = await command("eval", "decisions", "-n", "2", "--min-accuracy", "90");
  expect(evaluated.code).toBe(1);
  expect(evaluated.stdout).toContain(`run ${runId}: wrong: 2 × {"severity":"low"}; right is {"severity":"high"}`);
}, 180_000);

test("rollout shows the share of index/policy.yaml, promotes and rolls back", async () => {
  const { command, json, run } = await project({
    "skills/rater/skill.js": RATER_SOURCE.replace('name = "rater";', 'name = "rater"; version = "2";'),
    "skills/rater/skill.v1.js": RATER_SOURCE,
    "index/policy.yaml": 'rollouts:\n  rater: { canary: "2", percent: 10 }\n',
  });
  expect((await command("rollout")).stdout).toMatch(/rater +canary +2 +10%/);
  expect(await json("rollout", "promote", "rater")).toMatchObject({ state: "promoted", percent: 100 });
  const back = await command("rollout", "rollback", "rater", "--by", "dev-1", "--reason", "Too slow.");
  expect(back.stdout).toMatch(/rater 2 was rolled back by dev-1 at .* Too slow\./);
  expect((await json("show", (await run("x")).runId)).version).toBe("1");
}, 180_000);

test("health keeps triggers, boundaries and steps apart, and lint wants both kinds of trigger test", async () => {
  const { dir, command, json } = await project();
  const linted = await command("lint");
  expect(linted).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/missing_not_for[\s\S]*missing_trigger_tests/),
  });

  const cases = [
    { input: "support ticket needs a severity", expect: true },
    { input: "how bad is this outage", expect: true },
    { input: "which support ticket severity", expect: false },
  ];
  writeFiles(dir, { "skills/rater/triggers.json": JSON.stringify(cases) });
  expect((await json("lint")).map(({ rule }) => rule)).toEqual(["missing_not_for"]);
  expect((await json("health")).skills).toMatchObject([{ skill: "rater", triggerRate: 0.5, falseTriggerRate: 1 }]);
  expect((await command("health")).stdout).toMatch(
    /Mend the description\n +rater: Only 50%[\s\S]*Mend the boundaries\n +rater: It takes 100%/,
  );
}, 180_000);
