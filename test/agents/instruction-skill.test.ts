import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readSkillFolder } from "skillwright/agent-skills";
import { instructionSkill } from "skillwright/agents";
import { scriptedModel } from "skillwright/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { anthropicStandIn } from "../support/anthropic-stand-in.js";
import { cli, ROOT, tempDir, tempProject, writeFiles } from "../support/project.js";
import { testRuntime } from "../support/runtime.js";

const INVOICE = {
  "skills/invoice/SKILL.md":
    "---\nname: invoice\ndescription: Use to total an invoice.\n---\nBODY: see references/tax.md.",
  "skills/invoice/references/tax.md": "REFERENCE: the rate is 20.",
  "skills/invoice/assets/letter.txt": "ASSET: you owe {total}.",
  "skills/invoice/scripts/money.py": "# SIBLING\ndef with_tax(net, rate):\n    return net * (100 + rate) // 100\n",
  "skills/invoice/scripts/total.py": [
    "# SCRIPT",
    "import pathlib, sys",
    "from money import with_tax",
    "total = with_tax(sum(map(int, open(sys.argv[1]))), int(sys.argv[2]))",
    "letter = (pathlib.Path(__file__).parent.parent / 'assets' / 'letter.txt').read_text()",
    "pathlib.Path('letter.txt').write_text(letter.format(total=total))",
    "print('OUTPUT', total)",
  ].join("\n"),
  "data/lines.txt": "100\n250\n",
};

const finish = (answer = {}) => ({ answer: { done: true, result: "Done.", ...answer } });
const bundled = (name: string) => join(ROOT, "dist/skills", name);

function runtimeFor(dir: string, model) {
  return testRuntime([instructionSkill(dir)], { model, workspaces: tempDir() });
}

test("K5: a SKILL.md folder runs from another directory, and each of its parts is loaded only when asked for", async () => {
  const part = (path: string) => ({ tool: "load_subskill", input: { skill: "invoice", path } });
  const api = await anthropicStandIn([
    part("references/tax.md"),
    part("assets/letter.txt"),
    { tool: "run_skill_script", input: { skill: "invoice", path: "scripts/total.py", args: ["lines.txt", "20"] } },
    finish({ result: "420", files: ["letter.txt"] }),
  ]);
  const input = JSON.stringify({ task: "Total it.", files: ["lines.txt"] });
  const env = { ...api.env, SKILLWRIGHT_SANDBOX: "portable" };

  const { stdout } = await cli(join(tempProject(INVOICE), "data"), ["run", "invoice", "--input", input, "--json"], env);

  const { status, artifacts, risks } = JSON.parse(stdout);
  expect(api.requests.at(-1).last).toBe("Exit code 0\nOUTPUT 420\n");
  expect({ status, result: artifacts.result, risks }).toEqual({ status: "success", result: "420", risks: [] });
  expect(readFileSync(artifacts.files[0], "utf8")).toBe("ASSET: you owe 420.");
  expect(api.requests.map(({ text }) => text.match(/BODY|REFERENCE|ASSET|SCRIPT|SIBLING|OUTPUT/g).join())).toEqual([
    "BODY",
    "BODY,REFERENCE",
    "BODY,REFERENCE,ASSET",
    "BODY,REFERENCE,ASSET,OUTPUT",
  ]);
});

test("other input is given as data; concerns, and a file that was only claimed, are risks", async () => {
  const model = scriptedModel([finish({ files: ["post.txt", "../x"], concerns: ["One link is dead."] })]);
  const runtime = runtimeFor(bundled("slack-formatting"), model);
  const { artifacts, risks } = await runtime.runSkill("slack-formatting", {
    input: { task: "Format.", text: "**Hi**" },
  });

  expect(model.requests[0].messages[0].text).toContain('<evidence>\n{"text":"**Hi**"}');
  expect(artifacts).toEqual({ result: "Done.", files: [] });
  expect(risks.map(({ code }) => code)).toEqual(["agent_concern", "file_missing", "file_missing"]);
});

test("a task that the agent could not do is a failure", async () => {
  const runtime = runtimeFor(
    bundled("large-files"),
    scriptedModel([finish({ done: false, result: "No log was given." })]),
  );
  expect(await runtime.runSkill("large-files", { input: { task: "Find errors." } })).toMatchObject({
    status: "failed",
    error: { code: "task_not_done", message: "No log was given." },
  });
});

test("input files must exist, differ in name and lie in the allowed folders", async () => {
  const dir = tempDir();
  writeFiles(dir, { "a/x.log": "", "b/x.log": "" });
  const runtime = runtimeFor(bundled("large-files"), scriptedModel([]));
  const errorFor = async (files: string[], folders?) => {
    const input = { task: "Look.", files: files.map((file) => join(dir, file)) };
    return (await runtime.runSkill("large-files", { input, folders })).error.message;
  };

  expect(await errorFor(["none.log"])).toMatch(/no file at/);
  expect(await errorFor(["a/x.log", "b/x.log"])).toMatch(/Two files are named x.log/);
  expect(await errorFor(["b/x.log"], [join(dir, "a")])).toMatch(/outside the folders/);
});

test("the large-files skill measures a file, shows a range of it and counts in it", async () => {
  vi.stubEnv("SKILLWRIGHT_SANDBOX", "portable");
  onTestFinished(() => void vi.unstubAllEnvs());
  const dir = tempDir();
  writeFiles(dir, { "app.log": Array.from({ length: 20_000 }, (_, n) => `entry ${n + 1}\n`).join("") });
  const peek = (...args: string[]) => ({
    name: "run_skill_script",
    input: { skill: "large-files", path: "scripts/peek.py", args: ["app.log", ...args] },
  });
  const toolCalls = [peek(), peek("700", "701"), { name: "shell", input: { command: "grep -c 'y 1999' app.log" } }];
  const model = scriptedModel([{ toolCalls }, finish()]);

  await runtimeFor(bundled("large-files"), model).runSkill("large-files", {
    input: { task: "Look.", files: [join(dir, "app.log")] },
  });

  const [measured, range, counted] = model.requests[1].messages.at(-1).results.map(({ text }) => text);
  expect(measured).toMatch(/228894 bytes, 20000 lines.*\n1: entry 1\n.*20000: entry 20000\n$/s);
  expect(range).toBe("Exit code 0\n700: entry 700\n701: entry 701\n");
  expect(counted).toBe("Exit code 0\n11\n");
});

test.each(["slack-formatting", "large-files"])("the bundled %s follows the format", (name) => {
  expect(readSkillFolder(bundled(name))).toMatchObject({ skill: { name }, diagnostics: [] });
});
