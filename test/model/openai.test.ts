import { openaiCompatible } from "skillwright/models";
import { expect, onTestFinished, test, vi } from "vitest";
import { openaiStandIn } from "../support/openai-stand-in.js";
import { runDecision } from "./support.js";

test("a decision goes at temperature 0, with its schema both enforced and shown", async () => {
  const api = await openaiStandIn([{ answer: "high" }]);
  const { artifacts, step } = await runDecision(api.model);

  expect(artifacts).toEqual({ rate: "high" });
  expect(step.decision).toMatchObject({ source: "model", model: "local", temperature: 0 });
  expect(api.requests[0].body.response_format.json_schema.strict).toBe(true);
  expect(api.requests[0].system).toContain('"enum":["low","high"]');
});

test("a model that rejects temperature is asked without it from then on, and the record says so", async () => {
  const api = await openaiStandIn(() => ({ answer: "low" }));
  for (const _ of [1, 2]) {
    const { step } = await runDecision(api.model, {}, { policy: { model: "reasoner" } });
    expect(step.decision).toMatchObject({ source: "model", temperature: null });
  }
  expect(api.refused).toHaveLength(1);
});

test.each([
  [{ answer: "low", stop: "length" }, "cut_off", 1],
  [{ answer: "low", stop: "content_filter" }, "refusal", 1],
  [{ refusal: "I can't help with that" }, "refusal", 1],
  [{ status: 503 }, "unavailable", 3],
  [{ status: 429, headers: { "retry-after": "3600" } }, "unavailable", 1],
  [{ status: 400, message: "the request exceeds the available context size" }, "context_full", 1],
  [{ status: 404, message: "model not found" }, "rejected", 1],
  [{ status: 200 }, "rejected", 1],
])("%j fails the decision as %s", async (reply, code, requests) => {
  const api = await openaiStandIn(() => reply);
  expect((await runDecision(api.model)).error.code).toBe(`model_${code}`);
  expect(api.requests).toHaveLength(requests);
});

test("R11: an echoed key is hidden, and the environment's OpenAI key is not sent to another server", async () => {
  vi.stubEnv("OPENAI_API_KEY", "sk-meant-for-openai-only");
  onTestFinished(() => void vi.unstubAllEnvs());
  const api = await openaiStandIn(({ headers }) => ({
    status: 401,
    message: `Bad: ${headers.authorization.slice(7)}`,
  }));

  await runDecision(api.model);
  const { error } = await runDecision(openaiCompatible({ ...api.options, apiKey: "localsecretkey" }));

  expect(api.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer none", "Bearer localsecretkey"]);
  expect(error.message).toContain("Bad: [secret]");
});
