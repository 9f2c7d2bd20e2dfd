import { SkillError } from "skillwright";
import { runAgent } from "skillwright/agents";
import { scriptedModel } from "skillwright/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { anthropicStandIn } from "../support/anthropic-stand-in.js";
import { openaiStandIn } from "../support/openai-stand-in.js";
import { add, runTask, toolOf } from "./support.js";

const SUM = { tool: "add", input: { a: 2, b: 3 } };

test.each([
  ["Anthropic", anthropicStandIn, "claude-sonnet-5-6"],
  ["OpenAI", openaiStandIn, "local"],
])("over the %s protocol, an agent uses its tools and only its typed answer goes on", async (_, standIn, name) => {
  const api = await standIn([{ ...SUM, text: "Adding." }, { answer: "5" }]);
  const answer = z.string().transform(Number);
  const { artifacts, step } = await runTask(api.model, { tools: [add], answer, evidence: { from: "a user" } });

  expect(api.refused).toEqual([]);
  expect(artifacts).toEqual({ work: 5 });
  expect(api.requests[0].last).toBe('Work it out.\n\n<evidence>\n{"from":"a user"}\n</evidence>');
  expect(api.requests[1].last).toBe("5");
  expect(step.agent).toEqual({ model: name, turns: 2, toolCalls: 1, compactions: 0, skills: [] });
  expect(step.usage.outputTokens).toBeGreaterThan(0);
});

test("the system prompt and the ends of this request and the last are marked for caching", async () => {
  const api = await anthropicStandIn([SUM, SUM, SUM, { answer: 5 }]);
  const { step } = await runTask(api.model, { tools: [add] });

  const { system, messages } = api.requests[3].body;
  expect(system[0].cache_control).toEqual({ type: "ephemeral" });
  expect(messages.flatMap(({ content }, index) => (content.at(-1).cache_control ? index : []))).toEqual([4, 6]);
  const sent = api.requests.reduce((sum, { text }) => sum + text.length / 4, 0);
  expect(step.usage.inputTokens / sent).toBeGreaterThan(0.9);
});

test("a model's mistakes and a tool's errors go back to the model", async () => {
  const broken = toolOf("broken", () => Promise.reject(new Error("The disk is full")));
  const calls = [
    { name: "subtract", input: {} },
    { name: "add", input: { a: "two", b: 3 } },
    { name: "broken", input: {} },
    { name: "finish", input: { answer: 1 } },
  ];
  const api = await anthropicStandIn([{ toolCalls: calls }, { answer: "five" }, { text: "It is 5." }, { answer: 5 }]);
  const { artifacts } = await runTask(api.model, { tools: [add, broken] });

  expect(artifacts).toEqual({ work: 5 });
  expect(api.requests[1].last).toMatch(
    /no tool "subtract".*add, broken.*\n.*a: .*number.*\nThe disk is full\nNot accepted/,
  );
  expect(api.requests[2].last).toMatch(/answer: .*expected number/);
  expect(api.requests[3].last).toMatch(/call finish/);
});

test("a turn that holds nothing but thinking doesn't spoil the conversation", async () => {
  const api = await anthropicStandIn([{ text: "" }, { answer: 3 }]);
  const { status } = await runTask(api.model);
  expect([status, api.refused]).toEqual(["success", []]);
});

test("arguments that are not JSON, from a local model, are sent back as an error", async () => {
  const api = await openaiStandIn([{ tool: "add", input: '{"a": 2,' }, { answer: 5 }]);
  expect((await runTask(api.model, { tools: [add] })).status).toBe("success");
  expect(api.requests[1].last).toMatch(/^Error: The input is invalid/);
});

test.each(["max_tokens", "schema_enforcement_failed"])(
  "the calls of a reply that ends in %s don't run",
  async (stop) => {
    let runs = 0;
    const api = await anthropicStandIn([{ tool: "send", stop }, { answer: 5 }]);
    const { status } = await runTask(api.model, { tools: [toolOf("send", () => runs++)] });

    expect({ status, runs }).toEqual({ status: "success", runs: 0 });
    expect(api.requests[1].last).toMatch(/none of its calls ran/);
  },
);

test.each([
  [{ text: "Shall I go on?" }, "model_invalid_answer", /Shall I go on/],
  [{ answer: "five" }, "model_invalid_answer", /expected number/],
  [{ fail: "cut_off" }, "model_cut_off", /3 turns in a row/],
])("three times %j fails the step, and a retry asks again", async (reply, code, message) => {
  const model = scriptedModel([reply, reply, reply, { answer: 5 }]);
  const { error, runtime, runId } = await runTask(model);

  expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
  expect(await runtime.retry(runId)).toMatchObject({ artifacts: { work: 5 } });
});

test.each(["refusal", "no_credentials", "context_full"])("%s fails the step with its cause", async (fail) => {
  expect((await runTask(scriptedModel([{ fail }]))).error.code).toBe(`model_${fail}`);
});

test("the limit on turns warns first, then holds; raised, the agent goes on from where it was", async () => {
  const api = await anthropicStandIn([SUM, SUM, SUM, { answer: 5 }]);
  const task = { tools: [add], maxTurns: 3 };
  const { error, step, runtime, runId } = await runTask(api.model, task);

  expect(error).toMatchObject({ code: "agent_limit", message: expect.stringMatching(/3 turns.*maxTurns/) });
  expect(api.requests.map(({ last }) => last.includes("your last"))).toEqual([false, false, true]);
  expect(step.agent.turns).toBe(3);
  task.maxTurns = 4;
  expect(await runtime.retry(runId)).toMatchObject({ artifacts: { work: 5 } });
  const [first, second] = (await runtime.getRun(runId)).steps;
  expect(second.usage.inputTokens).toBeLessThan(first.usage.inputTokens);
});

test("the limit on tokens holds", async () => {
  const model = scriptedModel(() => SUM);
  const { error, step } = await runTask(model, { tools: [add], maxTokens: 1000 });

  expect(error.message).toMatch(/1000 tokens/);
  expect(step.usage.inputTokens + step.usage.outputTokens).toBeLessThan(1500);
});

test("the limit on time ends a tool that ignores its signal", async () => {
  let signal;
  const stuck = toolOf("stuck", (_, context) => new Promise(() => (signal = context.signal)));
  const { error } = await runTask(scriptedModel([{ tool: "stuck" }]), { tools: [stuck], timeout: "300ms" });

  expect(error).toMatchObject({ code: "agent_limit", message: expect.stringMatching(/0.3 s/) });
  expect(signal.aborted).toBe(true);
});

test("cancelling reaches a running tool, and the model is not asked again", async () => {
  const controller = new AbortController();
  const wait = toolOf("wait", (_, { signal }) => {
    controller.abort();
    return new Promise((_, reject) => signal.addEventListener("abort", reject));
  });
  const model = scriptedModel(() => ({ tool: "wait" }));

  expect((await runTask(model, { tools: [wait] }, { signal: controller.signal })).status).toBe("cancelled");
  expect(model.requests).toHaveLength(1);
});

test("a retried step goes on with the same conversation, though it built its task anew", async () => {
  let runs = 0;
  const outage = { status: 529 };
  const api = await anthropicStandIn([{ tool: "send" }, outage, outage, outage, { answer: 5 }]);
  const task = ({ attempt }) => ({ task: `Try ${attempt}.`, tools: [toolOf("send", () => ++runs)] });
  const { status, step } = await runTask(api.model, task, { policy: { retries: 1, backoff: 1 } });

  expect({ status, runs, refused: api.refused }).toEqual({ status: "success", runs: 1, refused: [] });
  expect(step).toMatchObject({ attempts: 2, agent: { turns: 2, toolCalls: 1 } });
});

test("an agent that failed before any reply is retried with the task and model as they are now", async () => {
  const api = await anthropicStandIn([SUM, { answer: 5 }]);
  const task = { model: "claude-mistyped", tools: [{ ...add, input: add.input.meta({ id: "Sum" }) }] };
  const { error, runtime, runId } = await runTask(api.model, task);

  expect(error).toMatchObject({ code: "model_rejected", message: expect.stringMatching(/404.*claude-mistyped/) });
  Object.assign(task, { model: "claude-opus-5-6", task: "Mended." });
  expect(await runtime.retry(runId)).toMatchObject({ artifacts: { work: 5 } });
  expect(api.requests[1]).toMatchObject({ first: "Mended.", last: "5" });
});

test("a missing sandbox fails the step, since the model can't install one", async () => {
  const shell = toolOf("shell", () => Promise.reject(new SkillError("sandbox_unavailable", "Install one.")));
  const { error } = await runTask(scriptedModel([{ tool: "shell" }]), { tools: [shell] });
  expect(error).toMatchObject({ code: "sandbox_unavailable", message: "Install one." });
});

test("R11: no secret reaches a prompt or a saved output", async () => {
  const token = "tok-0123456789abcdef";
  const marked = "made-later-0123456789";
  const model = scriptedModel([
    { toolCalls: ["echo", "fail", "dump"].map((name) => ({ name, input: {} })) },
    { answer: 1 },
  ]);
  const task = ({ markSecret }) => ({
    task: `Use ${token}.`,
    evidence: { token },
    tools: [
      toolOf("echo", () => markSecret(marked) ?? { token, marked }),
      toolOf("fail", () => Promise.reject(new Error(`401 for ${token}`))),
      toolOf("dump", () => `${token} `.repeat(5000)),
    ],
  });
  const { runtime, runId, report } = await runTask(model, task, { services: { token } });

  const saved = Buffer.from(await runtime.readFile(runId, report.files[0].name)).toString();
  for (const text of [JSON.stringify(model.requests), saved]) {
    expect(text).toContain("[secret]");
    expect(text).not.toMatch(/0123456789/);
  }
});

test("long output is saved, and read in parts or searched, after a retry too", async () => {
  const log = Array.from({ length: 20_000 }, (_, line) => (line === 12_345 ? "ERROR (disk) full" : `ok 😀 ${line}`));
  const read = (input) => ({ tool: "read_output", input: { name: "output-1-1", ...input } });
  const api = await anthropicStandIn([
    { tool: "logs" },
    { status: 400 },
    read({ find: "error (DISK" }),
    read({ offset: 4 }),
    read({ name: "other" }),
    { answer: 1 },
  ]);
  const { runtime, runId } = await runTask(api.model, { tools: [toolOf("logs", () => log.join("\n"))] });

  expect((await runtime.retry(runId)).status).toBe("success");
  const [, , shown, found, part, missing] = api.requests.map(({ last }) => last);
  expect(shown.length).toBeLessThan(5000);
  expect(shown).toMatch(/^ok 😀 0\n.*saved as output-1-1.*19999$/s);
  expect(found).toBe(`at ${log.join("\n").indexOf("ERROR")}: ERROR (disk) full\n`);
  expect(part).toMatch(/ 0\nok 😀 1\n.*read on with offset 19804/s);
  expect(missing).toMatch(/No output is saved/);
});

test.each([
  [{ tools: [add, add] }, /"add" has the name of another/],
  [{ tools: [toolOf("finish", () => 1)] }, /"finish"/],
  [{ tools: [toolOf("read file", () => 1)] }, /needs a name/],
  [{ tools: [{ ...add, input: z.string() }] }, /z.object/],
  [{ answer: z.object({ at: z.date() }) }, /date at "answer.at"/],
  [{ answer: undefined }, /zod schema/],
  [{ maxTurns: 0 }, /maxTurns/],
  [{ profile: "none" }, /no profile "none"/],
  [{ skills: ["none"] }, /no instruction skill "none"/],
])("misuse %# is refused before any request", async (task, message) => {
  const model = scriptedModel([]);
  expect((await runTask(model, task)).error.message).toMatch(message);
  expect(model.requests).toEqual([]);
});

test("the loop works alone, with lessons, and what it records grows linearly", async () => {
  const recordedAfter = async (turns: number) => {
    const rows = new Map();
    const journal = { once: async (key, work) => rows.set(key, await work()).get(key) };
    const model = scriptedModel([...Array(turns).fill(SUM), { answer: 5 }]);
    const task = { task: "Add.", tools: [add], answer: z.number(), maxTurns: 500 };
    expect(await runAgent(model, task, { journal, lessons: ["Check twice."] })).toMatchObject({ answer: 5 });
    expect(model.requests[0].system).toContain("- Check twice.");
    return JSON.stringify([...rows]).length;
  };
  expect(await recordedAfter(200)).toBeLessThan(10 * (await recordedAfter(20)));
});
