import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deliver } from "skillwright/connectors";
import { expect, onTestFinished, test, vi } from "vitest";
import { chatStandIn, smtpServer } from "../../support/channels.js";
import { cleanEnv, node, tempDir, tempProject } from "../../support/project.js";
import { skillOf, testRuntime } from "../../support/runtime.js";
import { sending } from "./support.js";

const statuses = (result) => Object.fromEntries(result.artifacts.send.map(({ channel, status }) => [channel, status]));

test("S7: Slack succeeds and email fails; a retry sends only the email", async () => {
  const [slack, smtp] = [await chatStandIn("slack"), await smtpServer()];
  for (const address of smtp.settings.to) smtp.refused.add(address);
  const { runtime, send } = sending({ slack: slack.settings, mail: smtp.settings });
  const failed = await send();
  expect(failed.error.code).toBe("delivery_failed");
  expect(failed.error.message).toMatch(/Not delivered to mail: dev-1@example.com.*550.*\nDelivered to slack/);

  smtp.refused.clear();
  expect(statuses(await runtime.retry(failed.runId))).toEqual({ slack: "sent", mail: "sent" });
  expect([slack.times.length, smtp.mails.length]).toEqual([1, 1]);
});

test("S7: a retry mails only the rejected recipients, as the settings now name them", async () => {
  const smtp = await smtpServer();
  smtp.refused.add("dev-2@example.com");
  const { runtime, send } = sending({ mail: smtp.settings });
  const { runId, error } = await send();
  expect(error.message).toContain("dev-2@example.com");
  expect((await runtime.retry(runId)).status).toBe("failed");

  smtp.settings.to = "dev-1@example.com; dev-3@example.com";
  expect((await runtime.retry(runId)).status).toBe("success");
  expect(smtp.mails.map(({ to }) => to)).toEqual([["dev-1@example.com"], ["dev-3@example.com"]]);
});

test("nothing is sent unless a channel is named", async () => {
  const slack = await chatStandIn("slack");
  expect((await sending({ slack: slack.settings }).send({ title: "x" }, [])).artifacts.send).toEqual([]);
  expect(slack.times).toEqual([]);
});

test.each(["feishu", "dingtalk", "webhook"])("%s: a wrong signature is a failure", async (type) => {
  const chat = await chatStandIn(type);
  const { error } = await sending({ team: { ...chat.settings, secret: "another-secret" } }).send();
  expect(error.message).toMatch(/Not delivered to team: .*sign/);
});

test("a 200 from something other than the service is a failure, and a redirect isn't followed", async () => {
  const [chat, other] = [await chatStandIn("wecom"), await chatStandIn("wecom")];
  chat.script.push({ body: "<html>Sign in</html>" }, { status: 307, headers: { location: other.url } });
  const { send } = sending({ team: chat.settings });
  expect((await send()).error.message).toContain("Unexpected reply: <html>Sign in");
  expect((await send()).error.message).toContain("HTTP 307");
  expect(other.times).toEqual([]);
});

test("a 429 is waited out, unless the wait is long", async () => {
  const slack = await chatStandIn("slack");
  const { send } = sending({ slack: slack.settings });
  slack.script.push({ status: 429, headers: { "retry-after": "1" } });
  expect(statuses(await send())).toEqual({ slack: "sent" });
  expect(slack.times[1] - slack.times[0]).toBeGreaterThanOrEqual(990);
  slack.script.push({ status: 429, headers: { "retry-after": "3600" } });
  expect((await send()).error.message).toContain("HTTP 429");
});

test("a burst keeps to the service's rate", async () => {
  const feishu = await chatStandIn("feishu");
  const { send } = sending({ team: feishu.settings });
  await Promise.all(Array.from({ length: 7 }, () => send()));
  expect(feishu.messages).toHaveLength(7);
});

test("a server that can't be reached is a failure, not a doubt", async () => {
  const slack = await chatStandIn("slack");
  const silent = await smtpServer({ onConnect() {} });
  await slack.close();
  const result = await sending({ slack: slack.settings, mail: { ...silent.settings, timeout: "100ms" } }).send();
  expect(result.error.message).toMatch(/to slack: .*ECONNREFUSED.*\n.*to mail: /);
  expect(result.risks).toEqual([]);
});

test("a send that is cut short is a risk, and is not repeated", async () => {
  const [slack, wecom, smtp] = [await chatStandIn("slack"), await chatStandIn("wecom"), await smtpServer()];
  slack.script.push("hang");
  wecom.script.push("drop");
  smtp.hang = true;
  const timeout = "2s";
  const channels = {
    slack: { ...slack.settings, timeout },
    wecom: wecom.settings,
    mail: { ...smtp.settings, timeout },
  };
  const result = await sending(channels).send();
  expect(statuses(result)).toEqual({ slack: "unknown", wecom: "unknown", mail: "unknown" });
  expect(result.risks).toMatchObject(Array(3).fill({ code: "delivery_unknown", severity: "high" }));
  expect([slack.times.length, wecom.times.length, smtp.mails.length]).toEqual([1, 1, 1]);
});

test("a channel that de-duplicates is sent to again, with the same id", async () => {
  const [ding, hook] = [await chatStandIn("dingtalk"), await chatStandIn("webhook")];
  ding.script.push("drop");
  hook.script.push("drop");
  const result = await sending({ ding: ding.settings, hook: { ...hook.settings, deduplicates: true } }).send();
  expect(result.risks).toEqual([]);
  expect([ding.times.length, ding.messages.length]).toEqual([2, 1]);
  expect(hook.messages[1].headers["idempotency-key"]).toBe(hook.messages[0].headers["idempotency-key"]);
});

test("SIGKILL in the middle of sending shows no message twice", async () => {
  const [slack, ding, smtp] = [await chatStandIn("slack"), await chatStandIn("dingtalk"), await smtpServer()];
  slack.script.push("hang");
  ding.script.push("hang");
  smtp.hang = true;
  const dir = tempProject({
    "index/channels.yaml": JSON.stringify({
      channels: { slack: slack.settings, ding: ding.settings, mail: smtp.settings },
    }),
    "main.js": `
      import { createRuntime } from "skillwright";
      import { deliver } from "skillwright/connectors";
      import { z } from "zod";
      const send = (step) => deliver(step, ["slack", "ding", "mail"], { title: "Week 11" });
      const skill = { name: "sender", description: "Use to send.", input: z.any(), procedure: ["send"], send };
      const runtime = createRuntime({ skills: [skill], projectDir: ".", lease: "1s" });
      console.log(JSON.stringify(await runtime.runSkill("sender", { input: {}, key: "one" })));`,
  });
  const first = spawn(process.execPath, ["main.js"], { cwd: dir, env: cleanEnv() });
  onTestFinished(() => void first.kill("SIGKILL"));
  const counts = () => [slack.messages.length, ding.messages.length, smtp.mails.length];
  await vi.waitFor(() => expect(counts()).toEqual([1, 1, 1]), 20_000);
  first.kill("SIGKILL");
  await once(first, "exit");

  const result = JSON.parse((await node(dir, ["main.js"])).stdout);
  expect(statuses(result)).toEqual({ slack: "unknown", ding: "sent", mail: "unknown" });
  expect(result.risks).toHaveLength(2);
  expect(counts()).toEqual([1, 1, 1]);
});

test("R11: a URL, token or password that a server echoes reaches no row or log", async () => {
  const [slack, smtp] = [await chatStandIn("slack"), await smtpServer()];
  slack.script.push({ status: 404, body: `no ${slack.url}, and no hook ${slack.token}` });
  const [store, lines] = [join(tempDir(), "runs.db"), []];
  const log = (...line) => lines.push(line);
  const { runtime, send } = sending(
    { slack: slack.settings, mail: { ...smtp.settings, password: "wrong-pw" } },
    { store, logger: { debug: log, info: log, warn: log, error: log } },
  );
  expect((await send()).error.message).toMatch(/no \[secret\], and no hook \[secret\]\n.*535 No login with \[secret\]/);
  await runtime.close();
  const everything = readFileSync(store, "latin1") + JSON.stringify(lines);
  expect(everything).toContain("no hook");
  for (const secret of [slack.token, "wrong-pw"]) expect(everything).not.toContain(secret);
});

test("a password isn't sent to a server that lacks the TLS asked for", async () => {
  const onAuth = vi.fn();
  const smtp = await smtpServer({ onAuth });
  expect((await sending({ mail: { ...smtp.settings, tls: "starttls" } }).send()).error.message).toContain("STARTTLS");
  expect(onAuth).not.toHaveBeenCalled();
});

test("a second message to one channel needs a key of its own", async () => {
  const titles = [];
  const twice = skillOf("twice", {
    async send(step) {
      await deliver(step, ["mine"], { title: "first" });
      await deliver(step, ["mine"], { title: "second" }, step.input);
    },
  });
  const runtime = testRuntime([twice], {
    services: { channels: { mine: { send: ({ title }) => titles.push(title) } } },
  });
  expect((await runtime.runSkill("twice", { input: {} })).error.message).toContain("Give each its own key");
  await runtime.runSkill("twice", { input: { key: "2" } });
  expect(titles).toEqual(["first", "first", "second"]);
});
