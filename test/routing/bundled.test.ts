import { readFileSync } from "node:fs";
import { join } from "node:path";
import { validateSkillFolder } from "skillwright/agent-skills";
import { expect, test } from "vitest";
import { cliJson } from "../catalog/skills.js";
import { ROOT } from "../support/project.js";

const { json: skills } = await cliJson(ROOT, "list");

test.each(skills)("$name has trigger tests both ways, in English and Chinese", ({ name, dir }) => {
  const cases = JSON.parse(readFileSync(join(dir, "triggers.json"), "utf8"));
  const kinds = cases.map((each) => `${/\p{sc=Han}/u.test(each.input) ? "zh" : "en"} ${each.expect === name}`);
  expect(new Set(kinds)).toEqual(new Set(["en true", "en false", "zh true", "zh false"]));
});

test("every bundled skill passes its trigger tests with no model", async () => {
  const { json } = await cliJson(ROOT, "eval", "triggers");
  expect(json.skills.filter(({ passed }) => !passed)).toEqual([]);
  expect(json).toMatchObject({ passed: true, untested: [] });
});

test("the bundled SKILL.md folders are strictly valid", () => {
  expect(skills.filter(({ kind }) => kind === "instructions").flatMap(({ dir }) => validateSkillFolder(dir))).toEqual(
    [],
  );
});
