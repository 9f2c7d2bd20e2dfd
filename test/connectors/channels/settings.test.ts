import { checkChannels, requireChannels } from "skillwright/connectors";
import { afterEach, expect, test, vi } from "vitest";
import { chatStandIn, smtpServer } from "../../support/channels.js";
import { tempProject } from "../../support/project.js";
import { sending } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

const projectWith = (yaml) => tempProject({ "index/channels.yaml": yaml });
const SLACK_AND_BROKEN = `channels:
  team:
    type: Slack
    url: \${TEAM_HOOK}
  other:
    type: wecom
    url: \${OTHER_HOOK}
`;

test("a channel's secret comes from the environment, and another's missing one doesn't stop it", async () => {
  const slack = await chatStandIn("slack");
  vi.stubEnv("TEAM_HOOK", `${slack.url}\n`);
  const { error } = await sending({}, { projectDir: projectWith(SLACK_AND_BROKEN) }).send(undefined, ["team", "other"]);
  expect(error.message).toMatch(/channels.yaml:7: channels.other.url: The environment variable OTHER_HOOK is not set/);
  expect(slack.messages).toHaveLength(1);
});

test("an unknown name lists the known ones", async () => {
  const step = { run: { projectDir: projectWith(SLACK_AND_BROKEN) }, services: {} };
  await expect(requireChannels(step, ["taem"])).rejects.toMatchObject({
    code: "unknown_channel",
    message: expect.stringContaining("Channels: team, other"),
  });
});

test.each([
  ["type: teams", ":3: channels.a.type: Must be one of: email, slack, feishu, dingtalk, wecom, webhook"],
  ["type: slack\n    webhook: x", ':4: channels.a.webhook: Unknown key "webhook". The keys are: type, url, timeout'],
  ["type: slack\n    url: http://example.invalid/x", ":4: channels.a.url: Must start with https://"],
  ["type: slack\n    url: hooks", ":4: channels.a.url: Must be an http(s) URL"],
  ["type: email\n    host: h\n    from: a@b\n    to: [a@b, dev-2]", ":6: channels.a.to[1]: Must be a mail address"],
  [
    "type: webhook\n    url: http://example.invalid/x\n    headers: { Keep-Alive: x }",
    ":5: channels.a.headers: Leave out",
  ],
])("a mistake names its line: %j", async (entry, expected) => {
  const [check] = await checkChannels({ projectDir: projectWith(`channels:\n  a:\n    ${entry}\n`) });
  expect(check).toMatchObject({ ok: false, message: expect.stringContaining(expected) });
});

test("the check logs in to the mail server, and sends nothing", async () => {
  const [slack, smtp] = [await chatStandIn("slack"), await smtpServer()];
  const channels = { slack: slack.settings, mail: smtp.settings, wrong: { ...smtp.settings, password: "wrong-pw" } };
  expect(await checkChannels({ services: { channels } })).toMatchObject([
    { name: "slack", type: "slack", ok: true },
    { name: "mail", type: "email", ok: true },
    { name: "wrong", ok: false, message: expect.stringContaining("535 No login with [secret]") },
  ]);
  expect([slack.times, smtp.mails]).toEqual([[], []]);
});
