import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scriptedModel } from "skillwright/testing";
import { expect, test } from "vitest";
import { cli, tempProject, writeFiles } from "../support/project.js";
import { testRuntime } from "../support/runtime.js";
import { cliJson, ownSkills, skillMd } from "./skills.js";

const projectWith = (policy: string) =>
  tempProject({
    "skills/pay-in/SKILL.md": skillMd("pay-in"),
    "skills/pay-out/SKILL.md": skillMd("pay-out"),
    "skills/tone/SKILL.md": skillMd("tone"),
    "skills/notes/SKILL.md": skillMd("notes", "Takes notes.", "metadata:\n  category: office\n"),
    "index/policy.yaml": policy,
  });
const policyOf = (dir) => readFileSync(join(dir, "index/policy.yaml"), "utf8");

test("extra triggers are routed on", async () => {
  const dir = projectWith("skills:\n  notes:\n    triggers: [会议纪要]\n");
  expect((await cliJson(dir, "route", "写会议纪要")).json.suggestion).toBe("notes");
});

test("a disabled skill is not listed and doesn't run", async () => {
  const dir = projectWith("disabled: tone\n");
  expect((await ownSkills(dir)).names).toEqual(["notes", "pay-in", "pay-out"]);
  expect((await cliJson(dir, "run", "tone")).json.error.code).toBe("skill_disabled");
});

test("a profile has its required and allowed skills, and no prohibited one", async () => {
  const dir = projectWith(`profiles:
  desk: { required: [tone], allowed: ["pay-*", "category:office"], prohibited: [pay-out] }
  open: { prohibited: ["pay-*"] }
  torn: { required: [tone], prohibited: [tone] }`);
  expect((await ownSkills(dir, "--profile", "desk")).names).toEqual(["notes", "pay-in", "tone"]);
  expect((await ownSkills(dir, "--profile", "open")).names).toEqual(["notes", "tone"]);
  const runtime = testRuntime(undefined, { projectDir: dir });
  const { candidates } = await runtime.routeSkill("pay out", { profile: "desk" });
  expect(candidates.map(({ name }) => name).sort()).toEqual(["notes", "pay-in", "tone"]);
  await expect(runtime.listSkills("torn")).rejects.toThrow(/policy.yaml:4.*prohibited too/);
  await expect(runtime.listSkills("constructor")).rejects.toThrow("Profiles: desk, open, torn");

  const route = await runtime.routeSkill("pay out");
  const forged = { status: "need_input", request: "pay out", route, skill: "pay-out", input: {} };
  await expect(runtime.answerRequest(forged, {}, { profile: "desk" })).rejects.toMatchObject({ code: "unknown_skill" });
});

test("a misspelt key or name is reported with its line", async () => {
  expect((await cli(projectWith("\ndisable: [tone]"), ["list"])).stderr).toMatch(
    /policy.yaml:2.*The keys are: skills, disabled/,
  );
  const misspelt = await cli(projectWith("profiles:\n  desk:\n    prohibited: [payout]"), ["sync"]);
  expect(misspelt).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/policy.yaml:3.*"payout" matches no skill/),
  });
});

test("a running process sees a change of policy", async () => {
  const dir = projectWith("");
  const runtime = testRuntime(undefined, { projectDir: dir });
  expect((await runtime.routeSkill("take notes")).suggestion).toBe("notes");
  writeFiles(dir, { "index/policy.yaml": "disabled: [notes]" });
  expect((await runtime.routeSkill("take notes")).suggestion).not.toBe("notes");
});

test.each(["", "# Ours.\n", "# Ours.\nskills:\n", "skills:\n  notes:\n    model_examples: a zebra # Ours.\n"])(
  "examples are kept in the policy %j, with the model's apart",
  async (policy) => {
    const dir = projectWith(policy);
    const model = scriptedModel([{ answer: { requests: ["jot this down", "Jot this down!", "key: #1"] } }]);
    const runtime = testRuntime(undefined, { projectDir: dir, model });
    const drafts = await runtime.draftExamples("notes");
    expect(drafts).toEqual(["jot this down", "key: #1"]);
    expect(policyOf(dir)).toBe(policy);

    await runtime.keepExamples("notes", drafts, { modelWritten: true });
    expect(await runtime.keepExamples("notes", ["jot this down", "minutes, please"])).toEqual(["minutes, please"]);
    expect(policyOf(dir)).toMatch(/model_examples:.*jot this down.* examples:.*minutes, please/s);
    expect(policyOf(dir).includes("# Ours.")).toBe(policy.includes("# Ours."));
    expect(policyOf(dir).includes("a zebra")).toBe(policy.includes("a zebra"));
    const { examples } = (await runtime.listSkills()).find(({ name }) => name === "notes");
    expect(examples).toEqual(expect.arrayContaining([...drafts, "minutes, please"]));
  },
);
