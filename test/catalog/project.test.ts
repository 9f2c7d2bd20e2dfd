import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createRuntime } from "skillwright";
import { scriptedModel } from "skillwright/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { cli, node, ROOT, tempDir, tempProject, writeFiles } from "../support/project.js";
import { testRuntime } from "../support/runtime.js";
import { cliJson, imported, ownSkills, skillFile, skillMd, TRIAGE } from "./skills.js";

const ruled = TRIAGE.replace("evidence: clean,", 'evidence: clean, fallback: { severity: "low" },');

describe.each(["module", "commonjs"])("in a %s project", (type) => {
  test.each([false, true])("skill.ts runs, with experimentalDecorators %s", async (experimentalDecorators) => {
    const dir = tempProject({
      "package.json": JSON.stringify({ type }),
      "tsconfig.json": JSON.stringify({ compilerOptions: { experimentalDecorators, target: "es2022" } }),
      "skills/ticket_triage/skill.ts": `import { trim } from "./trim.js";\n${ruled.replace("input.text.trim()", "trim(input.text)")}`,
      "skills/ticket_triage/trim.ts": "export const trim = (text: string): string => text.trim();",
    });
    const { json } = await cliJson(dir, "run", "ticket_triage", "--text", "hi");
    expect(json).toMatchObject({ status: "success", artifacts: { severity: "low" } });
  });

  test("the host still can't import TypeScript after a skill was loaded", async () => {
    const dir = tempProject({
      "package.json": JSON.stringify({ type }),
      "skills/one/skill.ts": skillFile("one"),
      "other.ts": "export enum Kind { A }",
      "host.cjs": `require("skillwright").runSkill("one", { input: {} }).then(async ({ status }) => {
        const refused = (load) => (async () => load())().then(() => false, () => true);
        console.log(status, await refused(() => import("./other.ts")), await refused(() => require("./other.ts")));
      });`,
    });
    expect((await node(dir, ["host.cjs"])).stdout).toBe("success true true\n");
  });
});

test("a skill shares the framework and the host's JavaScript modules", async () => {
  const dir = tempProject({
    "state.js": "export const seen = [];",
    "skills/one/skill.ts": `import { Skill } from "skillwright"; import { seen } from "../../state.js"; seen.push(Skill);\n${skillFile("one")}`,
    "host.js": `import { runSkill, Skill } from "skillwright"; import { seen } from "./state.js";
      await runSkill("one", { input: {} }); console.log(seen[0] === Skill);`,
  });
  expect((await node(dir, ["host.js"])).stdout).toBe("true\n");
});

test("plain JavaScript runs as ESM and as CommonJS", async () => {
  const common = skillFile("two")
    .replace('import { z } from "zod"', 'const { z } = require("zod")')
    .replace("export default", "module.exports =");
  const dir = tempProject({ "skills/one/skill.js": skillFile("one"), "skills/two/skill.cjs": common });
  for (const name of ["one", "two"]) expect((await cliJson(dir, "run", name)).json.status).toBe("success");
});

test("running one skill imports no other, with no index and whatever its folder is called", async () => {
  const dir = tempProject({
    "skills/one/skill.js": skillFile("one", { dependencies: ["two"] }),
    "skills/group/second/skill.js": skillFile("two"),
    "skills/three/skill.js": skillFile("three"),
  });
  expect(imported((await cliJson(dir, "run", "three")).stderr)).toEqual(["three"]);
  expect(imported((await cliJson(dir, "run", "two")).stderr)).toEqual(["two"]);
});

test("a name that code computes is found too", async () => {
  const dir = tempProject({ "skills/x/skill.js": skillFile("x").replace('name = "x"', 'name = ["a", "b"].join("_")') });
  expect((await cliJson(dir, "run", "a_b")).json.status).toBe("success");
  expect((await cliJson(dir, "run", "../x")).json.error.code).toBe("unknown_skill");
});

test("versions sit side by side in one folder", async () => {
  const dir = tempProject({
    "skills/one/skill.js": skillFile("one", { version: "10", description: "new" }),
    "skills/one/skill.v9.js": skillFile("one", { version: "9", description: "old" }),
  });
  expect((await ownSkills(dir)).skills).toMatchObject([{ version: "10" }]);
  expect((await cliJson(dir, "run", "one", "--skill-version", "9")).json.artifacts.work).toBe("old");
  expect((await cliJson(dir, "run", "one", "--skill-version", "10")).json.artifacts.work).toBe("new");

  writeFiles(dir, { "skills/one/skill.v9.js": skillFile("one", { version: "10" }) });
  expect((await cliJson(dir, "run", "one")).json.error.message).toMatch(/each version once/);
});

test("a broken skill takes down no other, and running it gives its real error", async () => {
  const dir = tempProject({
    "skills/good/skill.js": skillFile("good"),
    "skills/throws/skill.js": 'throw new Error("no such table");',
    "skills/typo/skill.ts": "export default class {{",
    "skills/unnamed/skill.js": "export class A {}",
    "skills/odd/skill.js": skillFile("odd", { triggers: "one" }),
    "skills/bare/SKILL.md": "# No front matter",
  });
  const { names, stderr } = await ownSkills(dir);
  expect(names).toEqual(["good"]);
  expect(stderr).toMatch(/typo\/skill.ts:1/);
  expect(stderr).toMatch(/unnamed.*default export/);
  expect(stderr).toMatch(/odd.*triggers/);
  expect(stderr).toMatch(/bare.*two --- lines/);
  expect((await cliJson(dir, "run", "good")).json.status).toBe("success");
  expect((await cliJson(dir, "run", "throws")).json.error.message).toMatch(/throws\/skill.js.*no such table/);
  expect(await cliJson(dir, "sync")).toMatchObject({ code: 1, json: { skills: 1 } });
});

test("K3: one name in two folders has a fixed precedence, and a diagnostic", async () => {
  const dir = tempProject({
    ".claude/skills/notes/SKILL.md": skillMd("notes", "third"),
    ".agents/skills/notes/SKILL.md": skillMd("notes", "second"),
    "skills/a-copy/SKILL.md": skillMd("notes", "fourth"),
    "skills/notes/SKILL.md": skillMd("notes", "first"),
  });
  const { skills, stderr } = await ownSkills(dir);
  expect(skills).toMatchObject([{ name: "notes", description: "first" }]);
  expect(stderr.match(/is not used, because skills\/notes\/SKILL.md/g)).toHaveLength(3);
  expect((await cli(dir, ["run", "notes", "--help"])).stdout).toContain("first");
});

test("a project's skill takes the place of a bundled one", async () => {
  const name = "weekly_report_generator";
  const dir = tempProject({ "skills/ours/skill.js": skillFile(name, { description: "ours" }) });
  expect((await cliJson(dir, "run", name)).json.artifacts).toEqual({ work: "ours" });
  expect((await cliJson(dir, "list")).json.filter((entry) => entry.name === name)).toMatchObject([
    { description: "ours" },
  ]);
});

test("this package is a project whose skills are the bundled ones, once", async () => {
  const [inside, outside] = [await cliJson(ROOT, "list"), await cliJson(tempProject(), "list")];
  expect(inside.stderr).toBe("");
  expect(inside.json).toEqual(outside.json);
});

test("listing, routing and running write nothing into the project", async () => {
  const dir = tempProject({ "skills/one/skill.js": skillFile("one") });
  const before = readdirSync(dir);
  expect((await cli(dir, ["list"])).code).toBe(0);
  expect((await cli(dir, ["route", "one"])).code).toBe(0);
  expect((await cli(dir, ["run", "one"], { SKILLWRIGHT_STORE: join(tempDir(), "runs.db") })).code).toBe(0);
  expect(readdirSync(dir)).toEqual(before);
});

test("a TypeScript skill shares the host's JavaScript modules and packages", async () => {
  const dir = tempProject({
    "state.js": "export const seen = [];",
    "skills/one/skill.ts": `import { seen } from "../../state.js"; import { Skill as Base } from "skillwright";
      seen.push(Base);\n${skillFile("one")}`,
    "host.js": `import { runSkill, Skill } from "skillwright"; import { seen } from "./state.js";
      await runSkill("one", { input: {} }); console.log(seen.map((each) => each === Skill));`,
  });
  expect((await node(dir, ["host.js"])).stdout).toBe("[ true ]\n");
});

test("under a host that runs on tsx, a skill shares the host's TypeScript modules", async () => {
  const dir = tempProject({
    "state.ts": "export const seen: number[] = [];",
    "skills/one/skill.ts": `import { seen } from "../../state.js"; seen.push(1);\n${skillFile("one")}`,
    "host.ts": `import { runSkill } from "skillwright"; import { seen } from "./state.js";
      await runSkill("one", { input: {} }); console.log(seen);`,
  });
  expect((await node(dir, [join(ROOT, "node_modules/tsx/dist/cli.mjs"), "host.ts"])).stdout).toBe("[ 1 ]\n");
});

test("a class that a skill calls needs no folder of its own", async () => {
  const parent = skillFile("parent").replace("work() {", "dependencies = [Child];\nwork() { return call(Child, {});");
  const dir = tempProject({
    "skills/parent/child.ts": skillFile("child"),
    "skills/parent/skill.ts": `import { call } from "skillwright"; import Child from "./child.js";\n${parent}`,
  });
  const runtime = testRuntime(undefined, { projectDir: dir });
  expect((await runtime.runSkill("parent", { input: {} })).artifacts).toEqual({ work: { work: "Use for child." } });
});

describe("a class that is only in `dependencies`", () => {
  const files = {
    "skills/outer/skill.js": `
      import { ask, call, decide, decision } from "skillwright";
      import { z } from "zod";
      const named = (name) => class { name = name; description = "Use in a test."; input = z.object({}); };
      class Inner extends named("inner") {
        procedure = ["rate", "confirm"];
        rate() { return decide({ criteria: "true if urgent", evidence: "Down", answer: z.boolean(), fallback: false }); }
        confirm() { return ask({ question: "Sure?", answer: z.boolean() }); }
      }
      decision()(Inner.prototype, "rate");
      const calling = (name, child) => class extends named(name) {
        dependencies = [child];
        procedure = ["work"];
        work() { return call(child, {}); }
      };
      export default calling("outer", calling("middle", Inner));`,
    "skills/other/skill.js": skillFile("other"),
  };

  test("is answered, corrected and replayed by processes that never ran its parent", async () => {
    const dir = tempProject(files);
    await cli(dir, ["sync"]);
    const { runId, question } = (await cliJson(dir, "run", "outer")).json;
    const answered = await cliJson(dir, "answer", question.runId, "yes");
    expect([answered.json.status, imported(answered.stderr)]).toEqual(["success", []]);
    await cli(dir, ["worker", "--once"]);
    expect((await cliJson(dir, "show", runId)).json.status).toBe("success");
    expect((await cliJson(dir, "correct", question.runId, "rate", "true")).code).toBe(0);
    const model = scriptedModel(() => ({ answer: true }));
    const runtime = createRuntime({ projectDir: dir, store: join(dir, ".skillwright/runs.db"), model });
    onTestFinished(() => runtime.close());
    const replayed = await runtime.evalDecisions({ skill: "inner", version: "1" });
    expect(replayed).toMatchObject([{ step: "rate", accuracy: 1 }]);
    expect((await ownSkills(dir)).names).toEqual(["other", "outer"]);
  });

  test.each(["yaml", "yml"])("is gone once policy.%s disables its parent", async (ending) => {
    const dir = tempProject(files);
    expect((await cliJson(dir, "run", "inner")).json.status).toBe("need_human_input");
    writeFiles(dir, { [`index/policy.${ending}`]: "disabled: [outer]" });
    expect((await cliJson(dir, "run", "inner")).json.error.code).toBe("unknown_skill");
  });
});
