import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../support/processes.js";
import { CLI, cleanEnv, cli, tempProject } from "../support/project.js";

const FILES = {
  "index/policy.yaml": "profiles:\n  greeter:\n    allowed: [greet]\n",
  "skills/greet/skill.js": `
    import { writeSync } from "node:fs";
    import { ask } from "skillwright";
    import { z } from "zod";
    console.log("noise on load");
    export default class Greet {
      name = "greet";
      description = "Use when somebody needs a greeting.";
      input = z.object({ who: z.string() });
      output = z.object({ text: z.string(), loud: z.boolean() });
      procedure = ["text", "loud"];
      async text({ input, attach, resolvePath }) {
        writeSync(1, "noise with no line break");
        if (input.who.includes("/")) resolvePath(input.who);
        if (input.who === "slow") await new Promise((resolve) => setTimeout(resolve, 50_000));
        await attach("card.txt", "Dear " + input.who);
        return "Hello " + input.who;
      }
      loud() { return ask({ question: "Loud?", answer: z.boolean() }); }
    }`,
};

async function connect(args = [], options = {}, onForm = undefined) {
  const cwd = tempProject(FILES);
  const client = new Client({ name: "test", version: "1" }, options);
  if (onForm) client.setRequestHandler("elicitation/create", onForm);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, "mcp", ...args],
    cwd,
    env: cleanEnv(),
    stderr: "pipe",
  });
  const seen = { stderr: "", errors: [] };
  transport.stderr.on("data", (chunk) => (seen.stderr += chunk));
  client.onerror = (error) => seen.errors.push(error);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  return { cwd, tools, seen, call: (name, args, given) => client.callTool({ name, arguments: args }, given) };
}

test("lists and runs skills and answers a question, while the skill prints", async () => {
  const { tools, call, seen } = await connect();
  expect(tools.map(({ name }) => name)).toContain("weekly_report_generator");
  expect(tools.find(({ name }) => name === "greet")).toMatchObject({
    inputSchema: { required: ["who"] },
    outputSchema: { else: { properties: { artifacts: { required: ["text", "loud"] } } } },
  });
  const steps = [];
  const waiting = (await call("greet", { who: "dev-1" }, { onprogress: ({ message }) => steps.push(message) }))
    .structuredContent;
  expect(waiting).toMatchObject({ status: "need_human_input", question: { text: "Loud?" } });
  expect(steps).toContain("greet: text");
  const { runId } = waiting;
  expect((await call("answer_question", { runId, value: "very" })).isError).toBe(true);
  expect((await call("answer_question", { runId, value: true })).structuredContent.artifacts).toEqual({
    text: "Hello dev-1",
    loud: true,
  });
  expect((await call("read_run_file", { runId, name: "card.txt" })).structuredContent.text).toBe("Dear dev-1");
  expect((await call("greet", {})).content[0].text).toMatch(/^invalid_input.*who/);
  expect((await call("greet", { who: "./package.json" })).structuredContent.error.code).toBe("path_not_allowed");
  await eventually(() => expect(seen.stderr).toMatch(/noise on load.*noise with no line break/s));
  expect(seen.errors).toEqual([]);
});

test.each(["legacy", "auto"])("a client with forms puts the question to its user (%s protocol)", async (mode) => {
  const replies = [{ action: "accept", content: { answer: true } }, { action: "decline" }];
  const options = { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } };
  const { call } = await connect(["--profile", "greeter"], options, () => replies.shift());
  expect((await call("greet", { who: "a" })).structuredContent).toMatchObject({
    status: "success",
    artifacts: { loud: true },
  });
  expect((await call("greet", { who: "b" })).structuredContent.status).toBe("need_human_input");
});

test("a large catalogue is offered as search and run", async () => {
  const { tools, call } = await connect(["--max-tools", "1"]);
  expect(tools.map(({ name }) => name)).toEqual([
    "search_skills",
    "run_skill",
    "answer_question",
    "get_run",
    "read_run_file",
  ]);
  const [found] = (await call("search_skills", { query: "a greeting" })).structuredContent.skills;
  expect(found).toMatchObject({ name: "greet", input: { required: ["who"] } });
  expect((await call("run_skill", { name: "greet", input: { who: "a" } })).structuredContent.status).toBe(
    "need_human_input",
  );
});

test("a client reaches neither skills outside its profile nor runs that others started", async () => {
  const { cwd, tools, call } = await connect(["--profile", "greeter"]);
  expect(tools.map(({ name }) => name)).toEqual(["greet", "answer_question", "get_run", "read_run_file"]);
  expect((await call("weekly_report_generator", { source: "sample" })).isError).toBe(true);
  const [runId] = /(?<="runId":")\w+/.exec((await cli(cwd, ["run", "greet", "--who", "a", "--json"])).stdout);
  expect((await call("answer_question", { runId, value: true })).content[0].text).toContain("not started through MCP");
});

test("cancelling a call cancels its run", async () => {
  const { cwd, call } = await connect(["--profile", "greeter"]);
  const stopping = new AbortController();
  await expect(
    call("greet", { who: "slow" }, { signal: stopping.signal, onprogress: () => stopping.abort() }),
  ).rejects.toThrow();
  await eventually(async () => expect((await cli(cwd, ["runs", "--json"])).stdout).toContain('"status":"cancelled"'));
});

test("an unknown profile stops the command, with nothing on standard output", async () => {
  const result = await cli(tempProject(FILES), ["mcp", "--profile", "nobody"]);
  expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("unknown_profile") });
});
