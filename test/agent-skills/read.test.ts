import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import {
  listSkillFiles,
  readSkillBody,
  readSkillFile,
  readSkillFolder,
  validateSkillFolder,
} from "skillwright/agent-skills";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { node, tempDir, tempProject, writeFiles } from "../support/project.js";

function folderWith(text, { name = "notes", file = "SKILL.md", files = {} } = {}) {
  const dir = join(tempDir(), name);
  writeFiles(dir, { [file]: text, ...files });
  return dir;
}
const withFields = (fields: string) => `---\n${fields}\n---\n\nFirst.\n\n---\n\nSecond.\n`;
const CLEAN = withFields("name: notes\ndescription: Takes notes.");

function read(text, options?) {
  const { skill, diagnostics } = readSkillFolder(folderWith(text, options));
  return { ...skill, codes: diagnostics.map(({ code }) => code) };
}

test("a clean folder gives its metadata alone, and its body on request", () => {
  const dir = folderWith(CLEAN);
  const { skill, diagnostics } = readSkillFolder(dir);
  expect(diagnostics).toEqual([]);
  expect(skill).toMatchObject({ name: "notes", description: "Takes notes.", dir });
  expect(JSON.stringify(skill)).not.toContain("First.");
  expect(readSkillBody(dir)).toBe("First.\n\n---\n\nSecond.");
  expect(validateSkillFolder(dir)).toEqual([]);
});

test.each([
  ["an unquoted colon", "description: Use when: x", { description: "Use when: x", codes: ["invalid_yaml"] }],
  [
    "a leading backtick",
    "description: `git` help,\n  folded",
    { description: "`git` help, folded", codes: ["invalid_yaml"] },
  ],
  ["a leading bracket", "description: [beta]", { description: "[beta]", codes: ["invalid_yaml"] }],
  ["inner quotes", 'description: "Say "hi" back"', { description: 'Say "hi" back', codes: ["invalid_yaml"] }],
  ["a repeated key", "description: a\ndescription: b", { description: "a", codes: ["invalid_yaml"] }],
  ["a block", "description: >\n  a: b\n  #c", { description: "a: b #c", codes: [] }],
  [
    "two lists on a line",
    "description: a\nargument-hint: [a] [b]\nmetadata:\n  by: dev-1",
    { extra: { "argument-hint": "[a] [b]" }, metadata: { by: "dev-1" }, codes: ["invalid_yaml", "unknown_field"] },
  ],
  [
    "a number in metadata",
    "description: a\nmetadata:\n  version: 1.10",
    { metadata: { version: "1.10" }, codes: ["not_text"] },
  ],
  [
    "tools with commas",
    "description: a\nallowed-tools: Read, Bash(git add:*)",
    { allowedTools: ["Read", "Bash(git add:*)"], codes: ["allowed_tools"] },
  ],
  ["a manual skill", "description: a\ndisable-model-invocation: true", { manual: true }],
  ["a long description", `description: ${"a".repeat(1025)}`, { name: "notes", codes: ["too_long"] }],
])("K1: %s loads", (_, fields, expected) => {
  expect(read(withFields(`name: notes\n${fields}`))).toMatchObject(expected);
});

test("K1: a BOM, CRLF, skill.md and odd names load", () => {
  const named = (name, folder = name) => read(withFields(`name: ${name}\ndescription: a`), { name: folder });
  expect(read(`\uFEFF${CLEAN}`)).toMatchObject({ name: "notes", codes: ["leading_text"] });
  expect(read(CLEAN.replaceAll("\n", "\r\n"))).toMatchObject({ description: "Takes notes.", codes: [] });
  expect(read(CLEAN, { file: "skill.md" })).toMatchObject({ name: "notes", codes: ["file_name"] });
  expect(named("2048")).toMatchObject({ name: "2048", codes: ["not_text"] });
  expect(named("周报")).toMatchObject({ name: "周报", codes: ["invalid_name"] });
  expect(named("a", "b")).toMatchObject({ name: "a", codes: ["name_mismatch"] });
  expect(named("", "b")).toMatchObject({ name: "b", codes: ["invalid_name"] });
});

test.each(["Fix issue #12 fast", "Fix issue\n  #12 fast", "Fix\n  issue #12\n  fast", "#12 fast"])(
  "K2: the description %j is not cut at the #",
  (written) => {
    const expected = { description: written.replace(/\s+/g, " "), codes: ["invalid_yaml"] };
    expect(read(withFields(`description: ${written}\nname: notes # a comment`))).toMatchObject({
      name: "notes",
      ...expected,
    });
  },
);

test.each([
  ["# Only a body", "no_front_matter"],
  [withFields("name: notes"), "no_description"],
  [Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), "encoding"],
])("what can't be understood gives an error and no skill (%#)", (text, code) => {
  expect(readSkillFolder(folderWith(text))).toMatchObject({ diagnostics: [{ level: "error", code }] });
  expect(read(text).name).toBeUndefined();
});

test("valid YAML reads back exactly, and no text makes the reader throw", () => {
  const dir = folderWith("");
  const readWith = (fields) => {
    writeFiles(dir, { "SKILL.md": withFields(fields) });
    return readSkillFolder(dir);
  };
  const text = fc.string({ unit: fc.constantFrom(..."ab周 \n:#-[]{}\"'&*!|>`") });
  fc.assert(
    fc.property(text, (written) => {
      const description = `${written}.`.trim();
      expect(readWith(stringify({ name: "notes", description }))).toMatchObject({
        skill: { description },
        diagnostics: [],
      });
      expect(readWith(`description: a\nx: ${written}`).diagnostics).not.toContainEqual(
        expect.objectContaining({ code: "unreadable_file" }),
      );
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("K4: a path out of the folder, a link out of it and a pipe are refused", () => {
  const dir = folderWith(CLEAN, { files: { "../x": "outside", "references/a.md": "inside" } });
  symlinkSync(join(dir, "../x"), join(dir, "link"));
  execFileSync("mkfifo", [join(dir, "pipe")]);
  expect(readSkillFile(dir, "references/a.md").toString()).toBe("inside");
  for (const path of ["../x", "..\\x", "link", join(dir, "../x")])
    expect(() => readSkillFile(dir, path)).toThrow("outside");
  expect(() => readSkillFile(dir, "pipe")).toThrow("not a regular file");
  expect(() => readSkillFile(dir, "a.md")).toThrow("references/a.md");
  expect(listSkillFiles(dir)).toEqual(["SKILL.md", "references/a.md"]);

  const piped = folderWith("", { file: "other" });
  execFileSync("mkfifo", [join(piped, "SKILL.md")]);
  expect(readSkillFolder(piped).diagnostics).toMatchObject([{ level: "error" }]);
});

test("K5: a skill's paths resolve against its own folder, wherever the process runs", async () => {
  const dir = tempProject({
    "skills/notes/SKILL.md": CLEAN,
    "skills/notes/a.md": "the skill's",
    "elsewhere/a.md": "another",
    "host.js": `import { readSkillFile, readSkillFolder } from "skillwright/agent-skills";
      const { skill } = readSkillFolder("skills/notes");
      process.chdir("elsewhere");
      console.log(String(readSkillFile(skill.dir, "a.md")));`,
  });
  expect((await node(dir, ["host.js"])).stdout).toBe("the skill's\n");
});
