import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chatStandIn, feishuSign, smtpServer } from "../../support/channels.js";
import { sending } from "./support.js";

const CHATS = ["slack", "feishu", "dingtalk", "wecom"] as const;

const tasks = (count) =>
  Array.from({ length: count }, (_, n) => ({
    text: `OPS-${n} 修复支付页面在高峰期的超时问题`,
    url: `https://tracker.example.com/browse/OPS-${n}`,
    detail: "dev-1",
  }));

const TITLES = ["We've <b> & <!channel>", "[a](b) | c", "=1+1", '<at user_id="all">x</at> <@dev-1> *a* _b_ c_d'];
const hostile = {
  title: `${TITLES[0]}\r\nBcc: other@example.com`,
  summary: "-3 since last week",
  sections: [{ title: "Done", items: TITLES.map((text) => ({ text, url: "javascript:alert(1)" })) }],
  link: { text: "x](https://other.example.com)", url: "https://example.com/a_(b)" },
};

test("the Feishu stand-in signs as the published example does", () => {
  expect(feishuSign(1599360473, "demo")).toBe("l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8=");
});

describe.each(CHATS)("%s", (type) => {
  test("S10: 200 overdue tasks fit, with the true total and what was left out", async () => {
    const chat = await chatStandIn(type);
    const sections = [
      { title: "Overdue", items: tasks(200) },
      { title: "Blocked", items: [{ text: "The one blocker" }], total: 7 },
    ];
    const link = { text: "Full report", url: "https://example.com/report" };
    const result = await sending({ team: chat.settings }).send({ title: "Week 11", sections, link });

    const [{ text }] = chat.messages;
    const shown = text.match(/OPS-\d+ 修复/g).length;
    expect(shown).toBeGreaterThan(20);
    for (const part of ["Overdue (200)", `… ${200 - shown} more not shown`, "Blocked (7)", "… 6 more", "Full report"])
      expect(text).toContain(part);
    expect(text).toContain("The one blocker");
    expect(result.artifacts.send).toEqual([{ channel: "team", type, status: "sent", leftOut: 206 - shown }]);
  });

  test("S11: text stays text, and nobody is pinged", async () => {
    const chat = await chatStandIn(type);
    await sending({ team: chat.settings }).send(hostile);
    const [{ text, pings, body }] = chat.messages;
    expect(pings).toBe(false);
    expect(JSON.stringify(body)).not.toContain("javascript:");
    expect(text).toContain("-3 since last week");
    // NFKC turns a full-width twin back into its mark.
    for (const title of TITLES) expect(type === "slack" ? text : text.normalize("NFKC")).toContain(title);
    if (body.markdown) {
      expect(text).not.toMatch(/[<>]|\*a\*|_b_/);
      expect(text).toContain("c_d");
      expect(text.match(/\]\(.*?\)/g)).toEqual(["](https://example.com/a_%28b%29)"]);
    }
  });

  test("any message is accepted", async () => {
    const words = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.tuple(fc.constantFrom("😀", '"', "汉", "<", "a\n", "\ud83d"), fc.nat(6000)).map(([unit, n]) => unit.repeat(n)),
    );
    const url = fc.oneof(
      words,
      fc.nat(1200).map((length) => `https://example.com/${"a".repeat(length)}`),
    );
    const repeated = (arbitrary, most) => fc.tuple(arbitrary, fc.nat(most)).map(([each, n]) => Array(n).fill(each));
    const section = fc.record({ title: words, items: repeated(fc.record({ text: words, url, detail: words }), 4) });
    const message = fc.record({
      title: words.map((text) => `T${text}`),
      summary: words,
      sections: repeated(section, 70),
      link: fc.record({ text: words, url }),
    });
    const isAccepted = async (given) => {
      const chat = await chatStandIn(type);
      expect(await sending({ team: chat.settings }).send(given)).toMatchObject({ status: "success" });
      expect(chat.messages).toHaveLength(1);
    };
    await fc.assert(fc.asyncProperty(message, isAccepted), { seed: 3, numRuns: 15, endOnFailure: true });
  });
});

test("sections that don't fit are counted, in the message's language", async () => {
  const chat = await chatStandIn("wecom");
  const sections = Array.from({ length: 80 }, (_, n) => ({ title: `团队 ${n}`, items: tasks(2) }));
  await sending({ team: chat.settings }).send({ title: "周报", sections, language: "zh" });
  expect(chat.messages[0].text).toMatch(/另有 \d 项未列出\n… 另有 30 个部分未列出$/);
});

test("S10, S11: mail holds every item, escaped in its HTML, and a title adds no header", async () => {
  const smtp = await smtpServer();
  const sections = [...hostile.sections, { title: "Overdue", items: tasks(200).map(({ url }) => ({ text: url })) }];
  await sending({ mail: smtp.settings }).send({ ...hostile, sections });
  const [{ to, raw, text }] = smtp.mails;
  const [, plain, html] = text.split(/Content-Type: text\/(?:plain|html)/);
  expect(to).toEqual(smtp.settings.to);
  expect(raw).not.toMatch(/^Bcc:/m);
  for (const title of [...TITLES, "OPS-199"]) expect(plain).toContain(title);
  expect(html).toContain("<li>We&#39;ve &#60;b&#62; &#38; &#60;!channel&#62;</li>");
  expect(html).not.toContain("javascript:");
});

test("mail takes its own HTML and attachments", async () => {
  const smtp = await smtpServer();
  const attachments = [{ name: "tasks.csv", content: "id,title" }];
  await sending({ mail: smtp.settings }).send({ title: "Week 11", html: "<table></table>", attachments });
  for (const part of ["<table></table>", "filename=tasks.csv", btoa("id,title")])
    expect(smtp.mails[0].raw).toContain(part);
});

test("a webhook gets the message as signed JSON, with its headers", async () => {
  const hook = await chatStandIn("webhook");
  const channels = { hook: { ...hook.settings, headers: { Authorization: "Bearer abc-123-def" } } };
  await sending(channels).send({ title: "Week 11", sections: [{ title: "Overdue", items: tasks(200) }] });
  const [{ body, headers }] = hook.messages;
  expect(body).toMatchObject({ title: "Week 11", sections: [{ title: "Overdue", total: 200, items: tasks(200) }] });
  expect(headers).toMatchObject({ authorization: "Bearer abc-123-def", "idempotency-key": headers["webhook-id"] });
});
