import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { cli, node, ROOT, tempProject, writeFiles } from "../support/project.js";
import { cliJson, imported, ownSkills, skillFile, skillMd, TRIAGE } from "./skills.js";

const indexOf = (dir) => readFileSync(join(dir, "index/skills.yaml"), "utf8");

function typeCheck(dir, files) {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", noEmit: true, skipLibCheck: true };
  writeFiles(dir, { "tsconfig.json": JSON.stringify({ compilerOptions }), ...files });
  symlinkSync(join(ROOT, "node_modules/@types"), join(dir, "node_modules/@types"));
  return node(dir, [join(ROOT, "node_modules/typescript/bin/tsc"), "--extendedDiagnostics"]);
}

test("the index holds classes and SKILL.md folders, and is stable", async () => {
  const dir = tempProject({
    "skills/ticket_triage/skill.ts": TRIAGE.replace(
      "readonly procedure",
      "readonly output = z.object({ page: z.boolean() });\n$&",
    ),
    "skills/notes/SKILL.md": skillMd("notes", "Takes notes.", "metadata:\n  triggers: minutes, 纪要\n"),
  });
  expect((await cliJson(dir, "sync")).json.changed).toHaveLength(2);
  expect(parse(indexOf(dir)).skills_index).toMatchObject({
    notes: { kind: "instructions", description: "Takes notes.", triggers: ["minutes", "纪要"] },
    ticket_triage: {
      version: "1",
      category: "support",
      triggers: ["triage", "工单分级"],
      not_for: ["assigning a ticket to a person"],
      examples: [],
      dependencies: [],
      output_schema: { properties: { page: { type: "boolean" } } },
    },
  });
  expect((await cliJson(dir, "sync")).json.changed).toEqual([]);
});

test("any text survives the index, for a YAML parser and for the router", async () => {
  const text = fc.oneof(
    fc.string({ unit: "binary", minLength: 1 }),
    fc.constantFrom("a: #b", "- x", "\u0085\u2028", '"\\'),
  );
  const lists = fc.sample(fc.array(text), { seed: 4, numRuns: 6 });
  const names = ["2048", "null", "no", "周报", "a.b", "__proto__"];
  const dir = tempProject(
    Object.fromEntries(names.map((name, at) => [`skills/s${at}/skill.js`, skillFile(name, { examples: lists[at] })])),
  );
  await cli(dir, ["sync"]);
  const index = parse(indexOf(dir), { mapAsMap: true }).get("skills_index");
  const { skills, stderr } = await ownSkills(dir);
  expect(stderr).toBe("");
  for (const [at, name] of names.entries()) {
    expect(index.get(name).get("examples")).toEqual(lists[at]);
    expect(skills.find((skill) => skill.name === name).examples).toEqual(lists[at]);
  }
});

test("routing reads only the index; what is stale in it is read again, and reported", async () => {
  const dir = tempProject({
    "words.js": 'export const about = "Use for invoices.";',
    "skills/one/skill.js": `import { about } from "../../words.js";\n${skillFile("one").replace('"Use for one."', "about")}`,
    "skills/two/skill.js": skillFile("two"),
    "skills/gone/skill.js": skillFile("gone"),
  });
  await cli(dir, ["sync"]);
  expect(await cliJson(dir, "route", "invoices")).toMatchObject({ stderr: "", json: { suggestion: "one" } });
  expect((await cli(dir, ["sync", "--check"])).code).toBe(0);

  const before = indexOf(dir);
  writeFiles(dir, { "words.js": 'export const about = "Use for zebras.";', "skills/new/skill.js": skillFile("new") });
  rmSync(join(dir, "skills/gone"), { recursive: true });
  const { json, stderr } = await cliJson(dir, "route", "zebras");
  expect(json.suggestion).toBe("one");
  expect(json.candidates.map(({ name }) => name)).not.toContain("gone");
  expect(imported(stderr)).toEqual(["new", "one"]);
  expect(stderr).toMatch(/stale_index.* 3 of/);
  expect((await cli(dir, ["sync", "--check"])).code).toBe(1);
  expect(indexOf(dir)).toBe(before);
});

test("an edit to a step doesn't fail the check, and other line endings are no edit", async () => {
  const dir = tempProject({ "skills/one/skill.js": skillFile("one") });
  await cli(dir, ["sync"]);
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  writeFiles(dir, { "skills/one/skill.js": crlf(skillFile("one")), "index/skills.yaml": crlf(indexOf(dir)) });
  expect((await ownSkills(dir)).stderr).toBe("");
  writeFiles(dir, { "skills/one/skill.js": skillFile("one").replace("this.description", "1") });
  expect((await cli(dir, ["sync", "--check"])).code).toBe(0);
});

test("an index that was edited or damaged is not believed", async () => {
  const dir = tempProject({ "skills/one/skill.js": skillFile("one") });
  await cli(dir, ["sync"]);
  const index = indexOf(dir);
  for (const damaged of [index.replace("Use for one.", "Edited."), index.slice(0, 200), `<<<<<<< HEAD\n  a: {\n`]) {
    writeFiles(dir, { "index/skills.yaml": damaged });
    const { skills, stderr } = await ownSkills(dir);
    expect(skills).toMatchObject([{ description: "Use for one." }]);
    expect(stderr).toContain("stale_index");
  }
});

test("R15: with 200 skills, type checking stays quick and literal types stay intact", async () => {
  const names = Array.from({ length: 200 }, (_, at) => `triage_${at}`);
  const dir = tempProject(
    Object.fromEntries(names.map((name) => [`skills/${name}/skill.ts`, TRIAGE.replace("ticket_triage", name)])),
  );
  expect((await cliJson(dir, "sync")).json.skills).toBe(200);
  const { code, stdout } = await typeCheck(dir, {
    "use.ts": `import { runSkill } from "skillwright";
      const result = await runSkill("triage_199", { input: { text: "" } });
      if (result.status === "success") {
        const severity: "low" | "high" = result.artifacts.severity;
        // @ts-expect-error
        const low: "low" = result.artifacts.severity;
      }
      // @ts-expect-error
      await runSkill("triage_200", { input: { text: "" } });
      // @ts-expect-error
      await runSkill("triage_0", { input: { text: 1 } });`,
  });
  expect(code, stdout).toBe(0);
  // A count of the checker's work, which unlike its time is the same on any machine.
  expect(Number(/Instantiations:\s+(\d+)/.exec(stdout)?.[1])).toBeLessThan(200 * 5000);
}, 180_000);

test("a new skill runs, compiles, and passes its test and its trigger tests as made", async () => {
  const dir = tempProject();
  expect((await cli(dir, ["new", "refund_check"])).stdout).toContain("tsx --test skills/refund_check/skill.test.ts");
  expect((await cliJson(dir, "run", "refund_check", "--text", " a ")).json.artifacts).toEqual({
    text: "a",
    urgent: false,
  });
  const tested = await node(dir, [
    join(ROOT, "node_modules/tsx/dist/cli.mjs"),
    "--test",
    "skills/refund_check/skill.test.ts",
  ]);
  expect(tested).toMatchObject({ code: 0, stdout: expect.stringMatching(/pass 1/) });
  expect((await cliJson(dir, "eval", "triggers")).json).toMatchObject({
    passed: true,
    skills: [{ skill: "refund_check" }],
  });
  expect((await cli(dir, ["sync", "--check"])).code).toBe(0);
  expect((await typeCheck(dir, {})).code).toBe(0);

  expect((await cli(dir, ["new", "refund_check"])).stderr).toContain("exists already");
  expect((await cli(dir, ["new", "../out"])).code).toBe(2);
}, 180_000);

test("bundled skills are typed with no sync, and a project's skill can take a bundled name", async () => {
  const use = (input) => `import { runSkill } from "skillwright";
    await runSkill("weekly_report_generator", { input: ${input} });
    // @ts-expect-error
    await runSkill("weekly_report_generator", { input: { source: 1 } });
    // @ts-expect-error
    await runSkill("weekly_report", { input: {} });`;
  const plain = await typeCheck(tempProject(), { "use.ts": use('{ source: "a.csv" }') });
  expect(plain.code, plain.stdout).toBe(0);

  const dir = tempProject({ "skills/ours/skill.ts": TRIAGE.replace("ticket_triage", "weekly_report_generator") });
  await cli(dir, ["sync"]);
  const replaced = await typeCheck(dir, { "use.ts": use('{ text: "a" }') });
  expect(replaced.code, replaced.stdout).toBe(0);
}, 180_000);
