import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { call } from "skillwright";
import { scriptedModel } from "skillwright/testing";
import { beforeEach, expect, test } from "vitest";
import { tracedProject } from "../support/processes.js";
import { node } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";
import Triage from "../support/triage.js";

const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
beforeEach(() => exporter.reset());

const recorded = () =>
  JSON.stringify(
    exporter.getFinishedSpans().map(({ name, attributes, status, events }) => [name, attributes, status, events]),
  );

test("spans nest from a run down to a model call, and hold no input", async () => {
  const model = scriptedModel([{ answer: { severity: "low" }, reason: "private reason" }]);
  const parent = skillOf("parent", { hand: ({ input }) => call("ticket_triage", input) });
  await testRuntime([parent, Triage], { model }).runSkill("parent", { input: { text: "private text" } });

  const spans = exporter.getFinishedSpans();
  const chain = [spans.find(({ name }) => name.startsWith("chat"))];
  while (chain[0].parentSpanContext)
    chain.unshift(spans.find((span) => span.spanContext().spanId === chain[0].parentSpanContext.spanId));
  expect(chain.map(({ name }) => name)).toEqual([
    "invoke_workflow parent",
    "step hand",
    "invoke_workflow ticket_triage",
    "decide rate",
    "chat scripted",
  ]);
  expect(chain[0].attributes).toMatchObject({ "gen_ai.agent.name": "parent", "skillwright.run.status": "success" });
  expect(chain[3].attributes["skillwright.decision.source"]).toBe("model");
  expect(chain[4].attributes).toMatchObject({
    "gen_ai.operation.name": "chat",
    "gen_ai.request.temperature": 0,
    "gen_ai.usage.input_tokens": expect.any(Number),
  });
  expect(recorded()).not.toContain("private");
});

test("R11: a failure's span has its code, and not the token in its message", async () => {
  const leaky = skillOf("leaky", { fetch: ({ services }) => Promise.reject(new Error(`401 for ${services.token}`)) });
  await testRuntime([leaky]).runSkill("leaky", { input: {}, services: { token: "tok-0123456789abcdef" } });
  const errors = exporter.getFinishedSpans().map(({ status, attributes }) => [status.code, attributes["error.type"]]);
  expect(errors).toEqual(Array(2).fill([2, "step_failed"]));
  expect(recorded()).not.toContain("tok-");
});

test("without a provider, a run loads nothing of OpenTelemetry", async () => {
  const { dir } = tracedProject({
    "once.js": `
      const { status } = await runtime.runSkill("traced", { input: {} });
      const { cache } = (await import("node:module")).createRequire(import.meta.url);
      console.log(status, Object.keys(cache).filter((path) => path.includes("@opentelemetry")).length);`,
  });
  expect((await node(dir, ["once.js"])).stdout).toBe("success 0\n");
});
