import { describe, expect, test } from "vitest";
import { cli, tempProject } from "../support/project.js";

const project = () =>
  tempProject({
    "input.json": '\uFEFF{ "title": "From a file" }',
    "skills/order/skill.js": `
      import { ask } from "skillwright";
      import { z } from "zod";
      export default class Order {
        name = "order";
        description = "Use to place an order.";
        input = z.object({
          title: z.string().describe("What to order"),
          maxCount: z.number().int().default(1),
          rush: z.boolean().optional(),
          tags: z.array(z.string()).optional(),
          key: z.string().optional(),
          address: z.object({ city: z.string() }).optional(),
        });
        procedure = ["echo", "confirm"];
        async echo({ input, attach }) {
          if (input.title === "broken") throw new Error("Out of \\u001b[31mstock.");
          await attach("order.txt", input.title);
          return { ...input, serial: 2n ** 64n };
        }
        confirm({ input }) {
          return input.rush ? ask({ question: "Pay extra?", answer: z.boolean() }) : null;
        }
      }`,
  });

const json = async (dir, args) => {
  const { code, stdout } = await cli(dir, [...args, "--json"]);
  return { code, ...JSON.parse(stdout) };
};

describe("skillwright run", () => {
  test("makes a flag of each input field, on top of --input", async () => {
    const flags = [
      "--title",
      "007",
      "--max-count",
      "3",
      "--tags",
      "a",
      "--tags",
      "12",
      "--input-key",
      "k",
      "--rush",
      "no",
    ];
    const { code, artifacts } = await json(project(), [
      "run",
      "order",
      "--input",
      '{"title":"x","address":{"city":"Oslo"}}',
      ...flags,
    ]);
    expect([code, artifacts.echo]).toEqual([
      0,
      {
        title: "007",
        maxCount: 3,
        rush: false,
        tags: ["a", "12"],
        key: "k",
        address: { city: "Oslo" },
        serial: "18446744073709551616",
      },
    ]);
  });

  test("reads input from a file, and lists the flags in its help", async () => {
    const dir = project();
    expect((await json(dir, ["run", "order", "--input", "@input.json"])).artifacts.echo.title).toBe("From a file");
    expect((await cli(dir, ["run", "order", "--help"])).stdout).toMatch(/--title <string> +What to order \(required\)/);
  });

  test.each([
    [["run", "nope"], 'no skill named "nope"'],
    [["run", "order"], "title"],
    [["run", "order", "--input", "{"], "--input is not JSON"],
    [["run", "order", "--titel", "x"], "--title"],
    [["show", "nope"], 'no run "nope"'],
    [["prune", "--older-than", "90"], "not a duration"],
  ])("misuse exits with 2: %j", async (args, message) => {
    expect(await cli(project(), args)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  });

  test("a failure exits with 1, and its text can't drive the terminal", async () => {
    const { code, stdout } = await cli(project(), ["run", "order", "--title", "broken"]);
    expect([code, stdout.includes("stock"), stdout.includes("\u001b")]).toEqual([1, true, false]);
  });
});

test("a question exits with 3, is answered by another command, and shows in the report", async () => {
  const dir = project();
  const { code, runId } = await json(dir, ["run", "order", "--title", "Desk", "--rush"]);
  expect(code).toBe(3);
  expect((await cli(dir, ["runs", "--status", "need_human_input"])).stdout).toContain(runId);
  expect(await json(dir, ["answer", runId, "maybe"])).toMatchObject({ code: 2, error: { code: "invalid_answer" } });
  expect(await json(dir, ["answer", runId, "yes", "--by", "dev-1"])).toMatchObject({
    code: 0,
    artifacts: { confirm: true },
  });
  expect((await cli(dir, ["show", runId])).stdout).toMatch(
    /Trigger +cli[\s\S]*echo +done +[\d.]+ m?s[\s\S]*dev-1 answered true[\s\S]*File order.txt/,
  );
  expect((await cli(dir, ["show", runId, "--file", "order.txt"])).stdout).toBe("Desk");
  expect(await json(dir, ["prune", "--older-than", "0s"])).toEqual({ code: 0, deleted: 1 });
});

test("cancel ends a waiting run, and retry runs a failed step again", async () => {
  const dir = project();
  const waiting = await json(dir, ["run", "order", "--title", "Desk", "--rush"]);
  expect(await json(dir, ["cancel", waiting.runId])).toMatchObject({ code: 0, status: "cancelled" });
  const { runId } = await json(dir, ["run", "order", "--title", "broken"]);
  expect((await json(dir, ["retry", runId])).code).toBe(1);
  expect((await json(dir, ["show", runId])).steps.map(({ status }) => status)).toEqual(["failed", "failed"]);
});

describe("a first user's mistakes", () => {
  test("a missing field is named by its flag", async () => {
    const { code, stderr } = await cli(project(), ["run", "order"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("order needs --title.")]);
  });

  test("a failure names its step", async () => {
    expect((await cli(project(), ["run", "order", "--title", "broken"])).stdout).toMatch(
      /in the step echo, at order\/skill\.js:\d+/,
    );
  });

  test("a yes-or-no question says how to answer it", async () => {
    const dir = project();
    const { stdout } = await cli(dir, ["run", "order", "--title", "x", "--rush"]);
    const [, runId] = /npx skillwright answer (\w+) yes/.exec(stdout);
    expect((await cli(dir, ["answer", runId, "maybe"])).stderr).toContain("Answer yes or no.");
  });

  test("a long artifact is shown by its size", async () => {
    const { stdout } = await cli(project(), ["run", "order", "--title", "x".repeat(300)]);
    expect(stdout).toContain("echo: (3 fields; see --json)");
  });

  test("schedules.yml is read too", async () => {
    const text = 'schedules: { weekly: { cron: "@weekly", timezone: UTC, skill: unheard_of } }';
    const { stderr } = await cli(tempProject({ "index/schedules.yml": text }), ["schedule"]);
    expect(stderr).toMatch(/schedules\.yml:1.*unheard_of/);
  });
});
