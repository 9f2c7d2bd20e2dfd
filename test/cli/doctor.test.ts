import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chatStandIn, smtpServer } from "../support/channels.js";
import { cli, tempProject } from "../support/project.js";
import { postgresUrl } from "../support/stores.js";
import { localServer, TOKEN, TRACKER_TYPES, trackerStandIn } from "../support/trackers.js";

const KEY = "sk-test-8d1f0a6c2b7e";
const SCHEDULE = { cron: "0 9 * * 1", timezone: "UTC", skill: "weekly_report_generator", input: { source: "sample" } };

/** The list of models, as both Anthropic's and OpenAI's protocol give it. */
const modelList = (names = ["claude-haiku-4-5", "claude-sonnet-5-6"]) =>
  localServer(({ url, headers }) => {
    const sent = headers["x-api-key"] ?? headers.authorization?.replace("Bearer ", "");
    if (sent !== KEY)
      return { status: 401, body: { error: { type: "authentication_error", message: `Bad key ${sent}` } } };
    if (url.pathname === "/v1/models") return { body: { data: names.map((id) => ({ id })), has_more: false } };
    const id = names.find((name) => url.pathname === `/v1/models/${name}`);
    return id ? { body: { id } } : { status: 404, body: { error: { type: "not_found_error" } } };
  });

async function doctor(dir, env = {}, args = []) {
  const base = { ANTHROPIC_BASE_URL: env.ANTHROPIC_BASE_URL ?? (await modelList()).url };
  const { code, stdout } = await cli(dir, ["doctor", "--json", ...args], { ...base, ...env });
  const { findings, ...rest } = JSON.parse(stdout);
  const lines = findings.map(({ status, area, name = "", message }) => `${status} ${area} ${name}: ${message}`);
  return { code, stdout, lines, ...rest };
}

const filesIn = (dir) => readdirSync(dir).sort();

test("a sound project passes, and nothing is sent, generated or changed", async () => {
  const trackers = await Promise.all(TRACKER_TYPES.map((type) => trackerStandIn(type)));
  const [models, chat, smtp] = [await modelList(), await chatStandIn("slack"), await smtpServer()];
  const sources = Object.fromEntries(trackers.map(({ settings }) => [settings.type, settings]));
  const dir = tempProject({
    "index/sources.yaml": JSON.stringify({ sources }),
    "index/channels.yaml": JSON.stringify({ channels: { chat: chat.settings, mail: smtp.settings } }),
    "index/schedules.yaml": JSON.stringify({ schedules: { weekly: SCHEDULE } }),
  });
  const before = [filesIn(dir), filesIn(join(dir, "index"))];
  const { code, ok, lines } = await doctor(dir, { ANTHROPIC_BASE_URL: models.url, ANTHROPIC_API_KEY: KEY });
  expect(lines.filter((line) => !line.startsWith("ok"))).toEqual([
    expect.stringMatching(/^warning schedules weekly.*worker/),
  ]);
  expect([code, ok, lines.length]).toEqual([0, true, 11]);
  expect([filesIn(dir), filesIn(join(dir, "index"))]).toEqual(before);
  expect([chat.times, smtp.mails]).toEqual([[], []]);
  expect(models.requests.map(({ method }) => method)).toEqual(["GET", "GET", "GET"]);
  expect((await doctor(dir)).lines).toContainEqual(expect.stringMatching(/^ok store.*by the first run/));
});

test("each broken part is named, without its secret, and the exit code is 1", async () => {
  const tracker = Object.assign(await trackerStandIn("jira"), { token: "renewed" });
  const unset = { ...tracker.settings, token: `\${NOT_SET}` };
  const dir = tempProject({
    "index/sources.yaml": JSON.stringify({ sources: { expired: tracker.settings, unset } }),
    "index/channels.yaml": "channels:\n  chat: { type: slak }",
    "index/schedules.yaml": JSON.stringify({ schedules: { weekly: { ...SCHEDULE, skill: "gone" } } }),
    "skills/broken/skill.js": 'import "./missing.js";',
    "runs.db": "This is not a database, whatever its name says.",
  });
  const env = { ANTHROPIC_API_KEY: "sk-wrong-55aa77bb99", SKILLWRIGHT_STORE: "runs.db" };
  const { code, ok, lines, stdout } = await doctor(dir, env, ["missing.csv"]);
  expect([code, ok]).toEqual([1, false]);
  expect(lines.filter((line) => line.startsWith("error"))).toEqual(
    [
      /model.*401/,
      /skills.*missing\.js/s,
      /store.*corrupt/,
      /schedules weekly.*gone/,
      /sources expired.*token/,
      /sources unset.*sources\.yaml:1.*NOT_SET/,
      /channels chat.*slack/,
      /file.*missing\.csv/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  for (const secret of [TOKEN, env.ANTHROPIC_API_KEY]) expect(stdout).not.toContain(secret);
});

test("no credentials is a warning, and a model that doesn't exist an error", async () => {
  const [dir, local] = [tempProject(), await modelList(["qwen3:latest"])];
  const server = {
    SKILLWRIGHT_OPENAI_URL: `${local.url}/v1`,
    SKILLWRIGHT_OPENAI_API_KEY: KEY,
    SKILLWRIGHT_MODEL: "qwen3",
  };
  for (const [env, code, line] of [
    [{}, 0, /^warning model.*ANTHROPIC_API_KEY/],
    [{ ANTHROPIC_API_KEY: KEY, SKILLWRIGHT_MODEL: "claude-hiaku" }, 1, /^error model claude-hiaku/],
    [{ SKILLWRIGHT_CONTEXT_TOKENS: "lots" }, 1, /^error model.*CONTEXT_TOKENS/],
    [server, 0, /^ok model qwen3/],
    [{ ...server, SKILLWRIGHT_OPENAI_API_KEY: "wrong" }, 1, /^error model.*401/],
  ]) {
    const found = await doctor(dir, env);
    expect([found.code, found.lines[0]]).toEqual([code, expect.stringMatching(line)]);
  }
});

test("it shows a file's columns and statuses, and leaves a store that exists as it was", async () => {
  const dir = tempProject({ "tasks.csv": "Key;Résumé;État\nA-1;T;Terminé\nA-2;U;Frobbed\n" });
  await cli(dir, ["run", "fetch_task_records", "--source", "tasks.csv"]);
  const stored = () => postgresUrl ?? readFileSync(join(dir, ".skillwright/runs.db"), "base64");
  const before = stored();
  const { code, stdout } = await cli(dir, ["doctor", "tasks.csv"], { ANTHROPIC_BASE_URL: (await modelList()).url });
  expect(code).toBe(0);
  for (const line of [
    /ok +store .*can be read/,
    /warning +file: tasks.csv/,
    /title +Résumé/,
    /Terminé +done +word +1/,
    /Frobbed +unknown/,
  ])
    expect(stdout).toMatch(line);
  expect(stored()).toBe(before);
  expect((await doctor(dir, {}, ["tasks.csv"])).file).toMatchObject({
    tasks: 2,
    mapping: { columns: { status: ["État"] } },
  });
});
