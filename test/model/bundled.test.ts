import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { anthropicStandIn } from "../support/anthropic-stand-in.js";
import { cli, ROOT, tempProject } from "../support/project.js";

const bundled = (file) => join(ROOT, "skills", file);

/** Runs a command with only a key and a base URL set. Every request must be accepted, with its schema enforced. */
async function withClaude(script, args, files = {}) {
  const api = await anthropicStandIn(script);
  const { stdout } = await cli(tempProject(files), [...args, "--json"], api.env);
  expect(api.refused).toEqual([]);
  expect(api.requests).not.toEqual([]);
  for (const { body } of api.requests) {
    expect(body).toMatchObject({ temperature: 0, output_config: { format: { type: "json_schema" } } });
  }
  return JSON.parse(stdout);
}

test.each([
  ["low", { status: "success", artifacts: { severity: "low", page: false }, risks: [] }],
  ["high", { status: "need_human_input" }],
])("a project's own skill decides through Claude: %s", async (severity, expected) => {
  const files = { "skills/ticket_triage/skill.ts": readFileSync(join(ROOT, "test/support/triage.ts")) };
  const args = ["run", "ticket_triage", "--text", "All my files are gone"];
  expect(await withClaude([{ answer: { severity } }], args, files)).toMatchObject(expected);
});

test("the weekly report's analysis is structured output", async () => {
  const source = bundled("weekly_report_generator/sample.csv");
  const answer = { summary: "Blocked work needs an owner.", grades: [] };
  const result = await withClaude([{ answer }], ["run", "weekly_report_generator", "--source", source]);
  expect(result.status).toBe("success");
  expect(result.risks.map(({ code }) => code)).not.toContain("decision_fallback");
});

test("the dispatcher's reading of work orders is structured output", async () => {
  const answer = { orders: [{ n: 0, skill: "plumbing", urgency: "high" }] };
  const people = bundled("work_order_dispatcher/sample-people.yaml");
  const args = ["run", "work_order_dispatcher", "--orders", "orders.csv", "--people", people];
  const result = await withClaude([{ answer }], [...args, "--at", "2027-01-04T10:00:00Z"], {
    "orders.csv": "ID,Title,Status\nWO-1,Water on the floor,Open\n",
  });
  expect(result).toMatchObject({ status: "success", risks: [] });
});

test("the router's match and its filling of the input are structured output", async () => {
  const replies = [
    { answer: { skill: "data_cleaner", confidence: 0.9 } },
    { answer: { fields: [{ name: "source", json: '"people.csv"' }] } },
  ];
  const result = await withClaude(replies, ["route", "tidy up people.csv, it has duplicate rows", "--run"], {
    "people.csv": "name,age\ndev-1,30\ndev-1,30\n",
  });
  expect(JSON.stringify(result)).toContain('"status":"success"');
});
