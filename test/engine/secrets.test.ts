import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pino from "pino";
import { ask, stop } from "skillwright";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

const TOKEN = "tok_4f9a1c77e2b84d05";

const leaks = {
  "an error": ({ services }) => Promise.reject(new Error(`401 for ${services.jira.token}`)),
  "an error's cause": () => Promise.reject(new Error("fetch failed", { cause: new Error(`bad ${TOKEN}`) })),
  "an output": ({ services }) => ({ echoed: [services.jira], when: new Date(0) }),
  "a risk": ({ addRisk }) => addRisk({ code: "r", severity: "low", message: TOKEN }),
  "a log line": ({ log }) => log.info({ request: { headers: [TOKEN] }, err: new Error(TOKEN) }, `sent ${TOKEN}`),
  "a question": () => ask({ question: `Use ${TOKEN}?`, answer: z.boolean() }),
  "a stop": () => stop({ status: "failed", artifacts: { TOKEN }, error: { code: "c", message: TOKEN } }),
  "an effect, a note and a file": async ({ once, note, attach }) => {
    note({ done: await once("login", () => TOKEN) });
    await attach("log.txt", TOKEN);
  },
};

async function everythingWritten(leak, ctx) {
  const dir = tempDir();
  const lines = [];
  const logger = pino({ level: "debug" }, { write: (line) => lines.push(line) });
  const runtime = testRuntime([skillOf("s", { leak })], { store: join(dir, "runs.db"), logger });
  const result = await runtime.runSkill("s", { input: {}, ...ctx });
  const files = readdirSync(dir, { withFileTypes: true }).filter((entry) => entry.isFile());
  return {
    lines,
    text: [
      JSON.stringify(result),
      ...lines,
      ...files.map(({ name }) => readFileSync(join(dir, name), "latin1")),
    ].join(),
  };
}

test.each(Object.keys(leaks))("R11: a token in services reaches no row or log through %s", async (name) => {
  const { text } = await everythingWritten(leaks[name], { services: { jira: { token: TOKEN } } });
  expect(text).toContain("[secret]");
  expect(text).not.toContain(TOKEN);
});

test.each([
  ["the environment", `Rejected ${TOKEN}`, { ACME_API_KEY: TOKEN }, {}],
  ["a service with any name", `Rejected ${TOKEN}`, {}, { github: TOKEN }],
  ["a list of accounts", `Rejected ${TOKEN}!`, {}, { accounts: [{ token: `${TOKEN}!` }] }],
  [
    "a service beside a large table",
    `Rejected ${TOKEN}`,
    {},
    { table: { ...Array(5000).fill("x") }, github: { token: TOKEN } },
  ],
  ["a header", `401: Authorization: Bearer ${TOKEN}`, {}, {}],
  ["a query", `GET https://api.example/x?access_token=${TOKEN}&page=2`, {}, {}],
  ["a URL's password", `postgres://app:${TOKEN}@db.example/app is down`, {}, {}],
])("R11: an error doesn't repeat a token from %s", async (_, message, env, services) => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const { text } = await everythingWritten(() => Promise.reject(new Error(message)), { services });
  vi.unstubAllEnvs();
  expect(text).toContain("[secret]");
  expect(text).not.toContain(TOKEN);
});

test("data is not changed for a short password that is also a word, or for an ordinary setting", async () => {
  const runtime = testRuntime([skillOf("s", { a: ({ services }) => `Upgrade postgres in ${services.region}` })]);
  const services = { db: { password: "postgres" }, region: "europe-west1-zone-b" };
  expect((await runtime.runSkill("s", { input: {}, services })).artifacts.a).toBe(
    "Upgrade postgres in europe-west1-zone-b",
  );
});

test("each log line has its run and step", async () => {
  const { lines } = await everythingWritten(({ log }) => log.info("hello"), {});
  expect(JSON.parse(lines[0])).toMatchObject({ msg: "hello", runId: expect.any(String), skill: "s", step: "leak" });
});

test("a project's key is not a secret", async () => {
  const runtime = testRuntime([skillOf("s", { a: ({ services }) => `${services.project.key}-12` })]);
  const { artifacts } = await runtime.runSkill("s", { input: {}, services: { project: { key: "INFRASTRUCTURE" } } });
  expect(artifacts.a).toBe("INFRASTRUCTURE-12");
});
