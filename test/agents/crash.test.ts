import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { anthropicStandIn } from "../support/anthropic-stand-in.js";
import { eventually, startNode } from "../support/processes.js";
import { tempProject } from "../support/project.js";

const SCRIPT = `
import { appendFileSync } from "node:fs";
import { agent, createRuntime, tool } from "skillwright";
import { z } from "zod";
const post = tool({
  name: "post", description: "Posts a number.", input: z.object({ n: z.number() }),
  async run({ n }, { idempotencyKey }) {
    appendFileSync("calls.log", n + " " + idempotencyKey + "\\n");
    if (n === Number(process.env.HANG_AT)) await new Promise(() => console.log("hanging"));
    return ("posted " + n + "\\n").repeat(n === 1 ? 5000 : 1);
  },
});
const skill = {
  name: "posting", description: "Use to post.", input: z.any(), procedure: ["work"],
  work: () => agent({ task: "Post from process " + process.pid, tools: [post], answer: z.string() }),
};
const runtime = createRuntime({ skills: [skill], store: "runs.db", lease: "1s" });
const result = await runtime.runSkill("posting", { input: {}, key: "one" });
console.log(JSON.stringify({ ...result, agent: (await runtime.getRun(result.runId)).steps[0].agent }));`;

const post = (...numbers: number[]) => ({ toolCalls: numbers.map((n) => ({ name: "post", input: { n } })) });

test("an agent killed in a tool, then in a request, repeats only those two calls", async () => {
  const api = await anthropicStandIn([
    post(1),
    post(2, 3, 4),
    { hang: true },
    { tool: "read_output", input: { name: "output-1-1", offset: 44_991 } },
    { answer: "posted" },
  ]);
  const dir = tempProject({ "main.js": SCRIPT });
  const killedWhen = async (env, ready) => {
    const started = startNode(dir, ["main.js"], { ...api.env, ...env });
    await eventually(() => ready(started));
    started.child.kill("SIGKILL");
    await started.exited;
  };

  await killedWhen({ HANG_AT: "3" }, ({ stdout }) => expect(stdout).toContain("hanging"));
  await killedWhen({}, () => expect(api.requests).toHaveLength(3));
  const last = startNode(dir, ["main.js"], api.env);
  await last.exited;

  expect(JSON.parse(last.stdout)).toMatchObject({ artifacts: { work: "posted" }, agent: { turns: 4, toolCalls: 5 } });
  const calls = readFileSync(join(dir, "calls.log"), "utf8").trim().split("\n");
  expect(calls.map((line) => line[0])).toEqual(["1", "2", "3", "3", "4"]);
  expect(new Set(calls.map((line) => line.slice(2))).size).toBe(4);
  expect(api.refused).toEqual([]);
  expect(api.requests.map(({ turn }) => turn)).toEqual([0, 1, 2, 2, 3]);
  expect(api.requests[3].text).toBe(api.requests[2].text);
  expect(api.requests[4].last).toBe("posted 1\n\n[The end.]");
});
