import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Anthropic from "@anthropic-ai/sdk";
import pino from "pino";
import { anthropic } from "skillwright/models";
import { describe, expect, test } from "vitest";
import { API_KEY, anthropicStandIn } from "../support/anthropic-stand-in.js";
import { tempDir } from "../support/project.js";
import { runDecision } from "./support.js";

test("a decision goes to Haiku 4.5 at temperature 0, with structured output, and its basis is recorded", async () => {
  const api = await anthropicStandIn([{ answer: "high", reason: "Data is gone." }]);
  const { artifacts, risks, step } = await runDecision(api.model);

  expect({ artifacts, risks }).toEqual({ artifacts: { rate: "high" }, risks: [] });
  const [{ body, headers }] = api.requests;
  expect(body).toMatchObject({ model: "claude-haiku-4-5", temperature: 0 });
  expect(body.output_config.format.schema.properties.answer.enum).toEqual(["low", "high"]);
  expect(headers["anthropic-version"]).toBe("2023-06-01");
  expect(step.decision).toMatchObject({ source: "model", reason: "Data is gone.", temperature: 0 });
  expect(step.usage.inputTokens).toBeGreaterThan(50);
});

test.each([
  ["claude-sonnet-4-6", 0.2],
  ["us.anthropic.claude-haiku-4-5-20251001-v1:0", 0.2],
  ["claude-haiku-5-5", null],
  ["claude-sonnet-5-6", null],
])("%s is sent the temperature %s, and the record says so", async (model, temperature) => {
  const api = await anthropicStandIn([{ answer: "low" }]);
  const { step } = await runDecision(api.model, {}, { policy: { model, temperature: 0.2 } });

  expect(step.decision).toMatchObject({ source: "model", model, temperature });
  expect(api.requests[0].body.temperature ?? null).toBe(temperature);
});

test("a temperature over 0.2 is refused before any request", async () => {
  const api = await anthropicStandIn([]);
  await expect(runDecision(api.model, {}, { policy: { temperature: 0.21 } })).rejects.toThrow(/from 0 to 0.2/);
  expect([api.requests, api.refused]).toEqual([[], []]);
});

describe.each([
  [{ answer: "high", stop: "max_tokens" }, "cut_off", /max_tokens/, 1],
  [{ answer: "high", stop: "stop_sequence" }, "cut_off", /stop_sequence/, 1],
  [{ answer: "high", stop: "pause_turn" }, "cut_off", /pause_turn/, 1],
  [{ answer: "high", stop: "not_yet_invented" }, "cut_off", /not_yet_invented/, 1],
  [{ answer: "high", stop: "refusal" }, "refusal", /refused.*general_harms/, 1],
  [{ answer: "high", stop: "model_context_window_exceeded" }, "context_full", /context/, 1],
  [{ answer: "high", stop: "tool_use" }, "invalid_answer", /tool_use/, 2],
  [{ answer: "high", stop: "schema_enforcement_failed" }, "invalid_answer", /schema_enforcement_failed/, 2],
  [{ status: 429, message: "Slow down" }, "unavailable", /429 Slow down/, 3],
  [{ status: 529, message: "Overloaded" }, "unavailable", /529 Overloaded/, 3],
  [{ status: 429, headers: { "retry-after": "3600" } }, "unavailable", /wait of 3600 s/, 1],
  [{ status: 429, headers: { "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT" } }, "unavailable", /wait of/, 1],
  [{ status: 400, message: "Your credit balance is too low" }, "rejected", /credit balance/, 1],
  [{ status: 413 }, "context_full", /413/, 1],
])("after %j", (reply, code, cause, requests) => {
  test("the fallback answers, with a risk that gives the cause", async () => {
    const api = await anthropicStandIn(() => reply);
    const { artifacts, risks, step } = await runDecision(api.model, { fallback: "low" });

    expect(artifacts).toEqual({ rate: "low" });
    expect(risks).toMatchObject([{ code: "decision_fallback", message: expect.stringMatching(cause) }]);
    expect(step.decision.source).toBe("fallback");
    expect(api.requests).toHaveLength(requests);
  });

  test("a decision with no fallback fails with the cause", async () => {
    const api = await anthropicStandIn(() => reply);
    const { error } = await runDecision(api.model);
    expect(error).toMatchObject({ code: `model_${code}`, message: expect.stringMatching(cause) });
  });
});

test("a rate limit and an overload that pass are waited out", async () => {
  const api = await anthropicStandIn([{ status: 429 }, { status: 529 }, { answer: "high" }]);
  expect(await runDecision(api.model)).toMatchObject({ artifacts: { rate: "high" }, risks: [] });
});

test.each([
  [{ hang: true }, /timed out/],
  [{ drop: true }, /Connection to 127.0.0.1:\d+ failed/],
])("%j is an outage", async (reply, cause) => {
  const api = await anthropicStandIn(() => reply);
  const { error } = await runDecision(anthropic({ ...api.options, retries: 0, timeout: reply.hang ? 50 : "1m" }));
  expect(error).toMatchObject({ code: "model_unavailable", message: expect.stringMatching(cause) });
});

test("cancelling a run ends its request, and is not taken for an outage", async () => {
  const controller = new AbortController();
  const api = await anthropicStandIn(() => {
    controller.abort();
    return { hang: true };
  });
  const result = await runDecision(api.model, { fallback: "low" }, { signal: controller.signal });
  expect(result).toMatchObject({ status: "cancelled", risks: [] });
});

test("a client of one's own is used, with its headers and its retries", async () => {
  const api = await anthropicStandIn(() => ({ status: 529 }));
  const client = new Anthropic({ ...api.options, maxRetries: 1, defaultHeaders: { "x-team": "support" } });
  await runDecision(anthropic({ client, model: "claude-haiku-4-5@20251001" }));

  expect(api.requests.map(({ headers }) => headers["x-team"])).toEqual(["support", "support"]);
  expect(api.requests[0].body).toMatchObject({ model: "claude-haiku-4-5@20251001", temperature: 0 });
});

test.each([
  ["an option", (options) => anthropic(options)],
  [
    "a client's function",
    ({ baseURL }) => anthropic({ client: new Anthropic({ baseURL, apiKey: async () => API_KEY }) }),
  ],
])("R11: a key from %s, echoed in an HTTP error, reaches no row or log", async (_, makeModel) => {
  const api = await anthropicStandIn(() => ({ status: 403, message: `The key ${API_KEY} is disabled` }));
  const dir = tempDir();
  const lines: string[] = [];
  const logger = pino({ level: "trace" }, { write: (line) => lines.push(line) });
  const options = { store: join(dir, "runs.db"), logger };

  const failed = await runDecision(makeModel(api.options), {}, options);
  const fellBack = await runDecision(makeModel(api.options), { fallback: "low" }, options);

  const files = readdirSync(dir).map((name) => readFileSync(join(dir, name), "latin1"));
  for (const written of [failed.error.message, fellBack.risks[0].message, lines.join(), files.join()]) {
    expect(written).toContain("The key [secret] is disabled");
    expect(written).not.toContain(API_KEY);
  }
});

test.each([
  [{ temperature: 0 }, /temperature: Extra inputs/],
  [{ model: "claude-sonnet-5-6", tool_choice: { type: "any" } }, /cannot be forced/],
  [{ output_config: { format: { type: "json_schema", schema: { type: "number", minimum: 1 } } } }, /minimum/],
  [{ output_config: { effort: "low" } }, /effort/],
])("the stand-in answers 400 to %j", async (extra, message) => {
  const api = await anthropicStandIn(() => ({ text: "Hello" }));
  const body = { model: "claude-haiku-4-5", max_tokens: 9, messages: [{ role: "user", content: "Hi" }], ...extra };
  await expect(new Anthropic(api.options).messages.create(body)).rejects.toMatchObject({
    status: 400,
    message: expect.stringMatching(message),
  });
});
