import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, ROOT, tempProject } from "../support/project.js";
import { typeErrors } from "../support/typescript.js";

const triage = readFileSync(join(ROOT, "test/support/triage.ts"), "utf8");

async function check(files, options) {
  const dir = tempProject({ "skills/ticket_triage/skill.ts": triage, ...files });
  expect(await cli(dir, ["sync"])).toMatchObject({ code: 0 });
  return typeErrors(dir, options);
}

const RIGHT = `
import { ask, call, createRuntime, gate, runSkill, sendBack, Skill, type Step, step, stop } from "skillwright";
import { z } from "zod";
import Triage from "./skills/ticket_triage/skill.js";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
const same = <A, B>(_: Same<A, B>) => {};

const triaged = await runSkill("ticket_triage", { input: { text: "" } });
if (triaged.status === "success") same<typeof triaged.artifacts, { severity: "low" | "high"; page: boolean }>(true);
if (triaged.status === "failed") same<typeof triaged.error.code, string>(true);

const report = await runSkill("weekly_report_generator", { input: { source: "jira.csv", week: "2023-W14" } });
if (report.status === "success") same<typeof report.artifacts.totals.completed, number>(true);

await runSkill(process.argv[2] as string, { input: JSON.parse("{}") });

class Parent extends Skill {
  readonly name = "parent";
  readonly description = "Use to triage two tickets.";
  readonly input = z.object({ count: z.number().default(2) });
  readonly procedure = ["both", "size", "check"] as const;
  @step({ retries: 1, timeout: "5s" })
  async both({ input }: Step<Parent, "both">) {
    same<typeof input.count, number>(true);
    if (input.count === 0) return stop({ status: "cancelled" });
    return call([call(Triage, { text: "a" }), call(Triage, { text: "b" })]);
  }
  size({ both }: Step<Parent, "size">) {
    return both[1].page ? ask({ question: "How many?", answer: z.number() }) : null;
  }
  @gate({ backTo: "both", times: 2 })
  check({ size }: Step<Parent, "check">) {
    return size === null ? sendBack(["No size."]) : size;
  }
}
const own = await createRuntime({ skills: [Parent] }).runSkill("parent", { input: {} });
if (own.status === "success") same<[typeof own.artifacts.size, typeof own.artifacts.check], [number | null, number]>(true);
`;

test.each([{}, { experimentalDecorators: true }])(
  "inputs, outputs and artifacts are inferred, with %j",
  async (options) => {
    expect(await check({ "right.ts": RIGHT }, options)).toEqual([]);
  },
);

test("a missing step, a read of a later step, a wrong name and a wrong input are compile errors", async () => {
  const calls = (code) =>
    `import { call, runSkill } from "skillwright";\nimport T from "./skills/ticket_triage/skill.js";\n${code}`;
  const errors = await check({
    "a-missing-step.ts": triage.replace('"confirm"] as const', '"confirm", "notify"] as const'),
    "b-later-step.ts": triage.replace("clean({ input }", "clean({ input, rate }"),
    "c-name.ts": calls('runSkill("ticket_triag", { input: { text: "" } });'),
    "d-input.ts": calls('runSkill("ticket_triage", { input: { text: 1 } });'),
    "e-bundled-input.ts": calls('runSkill("weekly_report_generator", { input: { source: "a.csv", week: 14 } });'),
    "f-child-input.ts": calls("call(T, { txet: 1 });"),
    "g-fallback.ts": triage.replace("evidence: clean,", 'evidence: clean, fallback: { severity: "medium" },'),
  });
  expect(errors).toEqual([
    expect.stringMatching(/^a-missing-step.*'procedure'[\s\S]*"notify"/),
    expect.stringMatching(/^b-later-step.*Property 'rate' does not exist/),
    expect.stringMatching(/^c-name.*"ticket_triag"/),
    expect.stringMatching(/^d-input.*'number' is not assignable to type 'string'/),
    expect.stringMatching(/^e-bundled-input.*'number' is not assignable/),
    expect.stringMatching(/^f-child-input/),
    expect.stringMatching(/^g-fallback.*"medium"/),
  ]);
});
