import { expect, test } from "vitest";
import { anthropicStandIn } from "../support/anthropic-stand-in.js";
import { openaiStandIn } from "../support/openai-stand-in.js";
import { node, tempProject } from "../support/project.js";

const SCRIPT = `
import { agent, createRuntime, decide, decision } from "skillwright";
import { z } from "zod";
const skill = {
  name: "both", description: "Use to decide, then act.", input: z.any(), procedure: ["rate", "act"],
  rate: () => decide({ criteria: "Is it so?", evidence: "It is.", answer: z.boolean() }),
  act: () => agent({ task: "Say so.", answer: z.boolean() }),
};
decision()(skill, "rate");
const result = await createRuntime({ skills: [skill], store: ":memory:" }).runSkill("both", { input: {} });
console.log(result.error?.message ?? result.status);`;

async function runWith(env) {
  const { stdout, stderr } = await node(tempProject({ "main.js": SCRIPT }), ["main.js"], env);
  return (stdout + stderr).trim();
}

test.each([
  [anthropicStandIn, {}, ["claude-haiku-4-5", "claude-sonnet-5-6"]],
  [anthropicStandIn, { SKILLWRIGHT_MODEL: "claude-haiku-5-5" }, ["claude-haiku-5-5", "claude-haiku-5-5"]],
  [anthropicStandIn, { SKILLWRIGHT_AGENT_MODEL: "claude-opus-5-6" }, ["claude-haiku-4-5", "claude-opus-5-6"]],
  [openaiStandIn, {}, ["local", "local"]],
])("the environment alone picks the server and the models (%#)", async (standIn, env, models) => {
  const api = await standIn(() => ({ answer: true }));
  expect(await runWith({ ...api.env, ...env })).toBe("success");
  expect(api.requests.map(({ body }) => body.model)).toEqual(models);
});

test.each([{}, { ANTHROPIC_API_KEY: "" }, { ANTHROPIC_LOG: "off" }])(
  "with no credentials (%j), no request is made",
  async (env) => {
    const api = await anthropicStandIn([]);
    expect(await runWith({ ANTHROPIC_BASE_URL: api.url, ...env })).toMatch(/^No model credentials.*ANTHROPIC_API_KEY/);
    expect([api.requests, api.refused]).toEqual([[], []]);
  },
);

test("a server with no model named, or a URL with no scheme, is refused with the cause", async () => {
  const { options } = await openaiStandIn([]);
  expect(await runWith({ SKILLWRIGHT_OPENAI_URL: options.baseURL })).toMatch(/SKILLWRIGHT_MODEL/);
  const bare = options.baseURL.replace("http://", "");
  expect(await runWith({ SKILLWRIGHT_OPENAI_URL: bare, SKILLWRIGHT_MODEL: "local" })).toMatch(/must look like http/);
});
