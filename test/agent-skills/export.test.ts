import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readSkillBody, readSkillFolder } from "skillwright/agent-skills";
import { expect, test } from "vitest";
import { cliJson, ownSkills, skillFile, skillMd, TRIAGE } from "../catalog/skills.js";
import { cli, tempProject, writeFiles } from "../support/project.js";

test("an exported folder passes strict validation, reads back, and its command runs", async () => {
  const dir = tempProject({
    "skills/ticket_triage/skill.ts": TRIAGE.replace("evidence: clean,", '$& fallback: { severity: "high" },'),
    "input.json": '{ "text": "Data was lost." }',
  });
  expect((await cli(dir, ["export", "ticket_triage"])).stdout).toBe(".claude/skills/ticket-triage\n");
  expect(await cliJson(dir, "validate")).toMatchObject({ code: 0, json: { folders: 1, diagnostics: [] } });
  const folder = join(dir, ".claude/skills/ticket-triage");
  expect(readSkillFolder(folder).skill?.description).toMatch(/^Use when a new support ticket.*Not for: assigning/);

  const command = /^npx --no skillwright (run .*)$/m.exec(readSkillBody(folder))?.[1] ?? "";
  expect((await cli(dir, command.split(" "))).code).toBe(3);

  expect((await ownSkills(dir)).names).toEqual(["ticket_triage"]);
  const elsewhere = tempProject({ "skills/ticket-triage/SKILL.md": readFileSync(join(folder, "SKILL.md")) });
  expect((await ownSkills(elsewhere)).skills).toMatchObject([
    { category: "support", triggers: ["triage", "工单分级"], notFor: ["assigning a ticket to a person"] },
  ]);
});

test("awkward metadata still exports validly, and nobody's folder is overwritten", async () => {
  const dir = tempProject({
    "skills/a/skill.js": skillFile("周报", { description: `a: #b\n---\n${"长".repeat(2000)}` }),
  });
  expect((await cli(dir, ["export", "周报"])).stderr).toContain("--name");
  for (const _again of [1, 2])
    expect((await cli(dir, ["export", "周报", "--name", "2048", "--out", "out"])).code).toBe(0);
  expect((await cliJson(dir, "validate", "out")).json).toEqual({ folders: 1, invalid: 0, diagnostics: [] });

  writeFiles(dir, { "out/mine/SKILL.md": skillMd("mine") });
  expect((await cli(dir, ["export", "周报", "--name", "mine", "--out", "out"])).stderr).toContain("is no export");
});

test("validate fails on what the lenient reader lets through", async () => {
  const dir = tempProject({ "skills/a/SKILL.md": skillMd("a", "Use when: x"), "skills/b/SKILL.md": skillMd("b") });
  expect((await ownSkills(dir)).names).toEqual(["a", "b"]);
  expect(await cliJson(dir, "validate")).toMatchObject({ code: 1, json: { folders: 2, invalid: 1 } });
  expect((await cli(dir, ["validate", "skills/b/SKILL.md"])).code).toBe(0);
  expect((await cli(dir, ["validate", "nowhere"])).code).toBe(1);
});
