import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { node, ROOT, tempDir, writeFiles } from "../support/project.js";
import { typeErrors } from "../support/typescript.js";

const sh = async (cwd, command, ...args) =>
  (await promisify(execFile)(command, args, { cwd, maxBuffer: 2 ** 26 })).stdout;

const SKILL = `
import { decide, decision, Skill, type Step, step } from "skillwright";
import { z } from "zod";
import { shout } from "./shout.js";

export default class Mine extends Skill {
  readonly name = "mine";
  readonly description = "Use to try an install.";
  readonly input = z.object({ text: z.string() });
  readonly procedure = ["flaky", "rate"] as const;

  @step({ retries: 1, backoff: 1 })
  flaky({ input, attempt }: Step<Mine, "flaky">) {
    if (attempt === 1) throw new Error("Once more.");
    return shout(input.text);
  }

  @decision()
  rate({ flaky }: Step<Mine, "rate">) {
    return decide({ criteria: "Is it loud?", evidence: flaky, answer: z.boolean(), fallback: true });
  }
}`;

const EXPORT = `Issue key,Summary,Status,Created,Resolved
A-1,Fix the login,Done,03/Apr/23 9:00 AM,05/Apr/23 4:00 PM
A-2,Add exports,To Do,04/Apr/23 9:00 AM,
`;

const SERVICE = `
async function main() {
  const report = await runSkill("weekly_report_generator", { input: { source: "jira.csv", week: "2023-W14", timezone: "UTC" } });
  const mine = await runSkill("mine", { input: { text: "hi" } });
  if (report.status !== "success" || mine.status !== "success") throw new Error(JSON.stringify([report, mine]));
  console.log(report.artifacts.totals.completed, mine.artifacts.flaky.toString(), mine.artifacts.rate);
}
main();`;

const scratch = mkdtempSync(join(tmpdir(), "skillwright-install-"));
const sources = { tarball: "", git: `git+${pathToFileURL(join(scratch, "repository"))}` };
let packedFiles;

beforeAll(async () => {
  // A repository of the files as they are now, committed or not. Packing a copy also spares the dist that other tests use.
  const repository = join(scratch, "repository");
  const files = await sh(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of files.split("\0").filter(Boolean)) cpSync(join(ROOT, file), join(repository, file));
  await sh(repository, "git", "init", "-q");
  await sh(repository, "git", "add", "-A");
  await sh(repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Snapshot");
  await sh(repository, "ln", "-s", join(ROOT, "node_modules"));
  const output = await sh(repository, "npm", "pack", "--json", "--foreground-scripts=false");
  const [packed] = Object.values(JSON.parse(output));
  sources.tarball = join(repository, packed.filename);
  packedFiles = packed.files.map(({ path }) => path);
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("the packed package holds only what users need, and passes publint and arethetypeswrong", async () => {
  expect(
    packedFiles.filter((path) => !/^(dist\/(src|skills|index)\/|package\.json$|README|CHANGELOG)/.test(path)),
  ).toEqual([]);
  await sh(ROOT, "npx", "publint", "run", sources.tarball, "--strict");
  // The package is ESM. Node 20.19 and later `require` it, which the tests below show.
  await sh(ROOT, "npx", "attw", sources.tarball, "--profile", "esm-only");
});

test.each([
  ["tarball", "module"],
  ["tarball", "commonjs"],
  ["git", "module"],
  ["git", "commonjs"],
])("from a %s, in a %s project, the bundled report and a user's skill.ts run", async (source, type) => {
  const dir = tempDir();
  const load =
    type === "module" ? 'import { runSkill } from "skillwright";' : 'const { runSkill } = require("skillwright");';
  writeFiles(dir, {
    "package.json": JSON.stringify({ name: "app", private: true, type }),
    "jira.csv": EXPORT,
    "skills/mine/skill.ts": SKILL,
    "skills/mine/shout.ts": "export const shout = (text: string): string => text.toUpperCase();",
    "service.js": load + SERVICE,
    "typed.ts": `import { runSkill } from "skillwright";${SERVICE}`,
  });
  await sh(dir, "npm", "install", "--prefer-offline", sources[source]);
  expect(Object.keys(JSON.parse(readFileSync(join(dir, "package.json"), "utf8")).dependencies)).toEqual([
    "skillwright",
  ]);

  const command = (...args) => node(dir, ["node_modules/.bin/skillwright", ...args]);
  const worked = { code: 0, stdout: "1 HI true\n", stderr: "" };
  expect(await node(dir, ["service.js"])).toEqual(worked);
  expect((await command("sync")).code).toBe(0);
  for (const experimentalDecorators of [false, true]) {
    // This writes the tsconfig.json that the skill is then loaded with.
    expect(await typeErrors(dir, { experimentalDecorators, typeRoots: [join(ROOT, "node_modules/@types")] })).toEqual(
      [],
    );
    expect(await node(dir, ["service.js"])).toEqual(worked);
    expect(await node(dir, ["node_modules/.bin/tsx", "typed.ts"])).toEqual(worked);
    expect(JSON.parse((await command("run", "mine", "--text", "hi", "--json")).stdout).artifacts).toEqual({
      flaky: "HI",
      rate: true,
    });
  }
});
