import { createHmac } from "node:crypto";
import type { Rate } from "../pace.js";
import { quote } from "../replies.js";
import type { Channel, Outcome } from "./channel.js";
import { CHAT_ROOM, type Excerpt, excerptOf } from "./excerpt.js";
import { post } from "./http.js";
import { linesOf, toMarkdown } from "./lines.js";
import type { Message } from "./message.js";
import type { Settings } from "./settings.js";

/** What differs between the chat services' incoming webhooks. */
interface Service {
  body(excerpt: Excerpt, id: string, secret?: string): object;
  fits(body: object): boolean;
  signUrl?(url: URL, secret: string): void;
  judge(reply: string): Outcome;
  rates: readonly Rate[];
  deduplicates?: boolean;
}

// As long as a real one, for measuring a body.
const SAMPLE_ID = "0".repeat(32);

const bytesOf = (body: object): number => Buffer.byteLength(JSON.stringify(body));
const hmac = (key: string, text: string): string => createHmac("sha256", key).update(text).digest("base64");
const strange = (reply: string): Outcome => ({ status: "failed", problem: `Unexpected reply: ${quote(reply)}` });

/** For the services that answer 200 whatever happened, with a code in the body. */
const byCode =
  (field: string, others: Record<number, Omit<Outcome, "problem">>) =>
  (reply: string): Outcome => {
    let code: unknown;
    try {
      code = JSON.parse(reply)[field];
    } catch {}
    if (typeof code !== "number") return strange(reply);
    return code === 0 ? { status: "sent" } : { status: "failed", ...others[code], problem: quote(reply) };
  };

const slack: Service = {
  // Slack reads no markup or mention out of a rich text element.
  body(excerpt) {
    const text = (words: string, bold?: boolean): object => ({ type: "text", text: words, style: bold && { bold } });
    const lines = linesOf(excerpt).flatMap(({ kind, text: words, url, detail }) => [
      text({ text: "\n", heading: "\n\n", item: "\n• " }[kind]),
      url ? { type: "link", url, text: words } : text(words, kind === "heading" || undefined),
      ...(detail ? [text(detail)] : []),
    ]);
    const elements = [text(excerpt.title, true), ...lines];
    return {
      text: excerpt.title.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
      blocks: [{ type: "rich_text", elements: [{ type: "rich_text_section", elements }] }],
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
    };
  },
  // Slack documents no limit on the blocks' total size, but is reported to refuse about 13,000 characters.
  fits: (body) => JSON.stringify(body).length <= 12_000,
  judge: (reply) => (/^ok$|"ok":\s*true/.test(reply.trim()) ? { status: "sent" } : strange(reply)),
  rates: [],
};

const feishu: Service = {
  body(excerpt, _, secret) {
    const unmention = (words: string): string => words.replace(/<(?=\s*at\b)/gi, "＜");
    const text = (words: string): object => ({ tag: "text", text: unmention(words) });
    const content = linesOf(excerpt).map(({ kind, text: words, url, detail }) => [
      ...(kind === "text" ? [] : [text(kind === "item" ? "• " : "\n")]),
      url ? { tag: "a", text: unmention(words), href: url } : text(words),
      ...(detail ? [text(detail)] : []),
    ]);
    const timestamp = String(Math.floor(Date.now() / 1000));
    const page = { title: unmention(excerpt.title), content: content.length > 0 ? content : [[text(" ")]] };
    return {
      ...(secret && { timestamp, sign: hmac(`${timestamp}\n${secret}`, "") }),
      msg_type: "post",
      content: { post: { [excerpt.language === "zh" ? "zh_cn" : "en_us"]: page } },
    };
  },
  fits: (body) => bytesOf(body) <= 20_000,
  judge: byCode("code", { 11232: { status: "failed", retryInMs: 0 } }),
  rates: [
    [5, 1000],
    [100, 60_000],
  ],
};

const dingtalk: Service = {
  body: (excerpt, id) => ({
    msgtype: "markdown",
    msgUuid: id,
    markdown: { title: excerpt.title, text: toMarkdown(excerpt, "\n\n") },
  }),
  fits: (body) => bytesOf(body) <= 20_000,
  signUrl({ searchParams }, secret) {
    const timestamp = String(Date.now());
    searchParams.set("timestamp", timestamp);
    searchParams.set("sign", hmac(secret, `${timestamp}\n${secret}`));
  },
  // Going over the rate (410100) blocks the bot for ten minutes, too long to wait out in a step.
  judge: byCode("errcode", { [-1]: { status: "unknown" } }),
  rates: [[20, 60_000]],
  deduplicates: true,
};

const wecom: Service = {
  body: (excerpt) => ({ msgtype: "markdown", markdown: { content: toMarkdown(excerpt, "\n") } }),
  fits: (body) => Buffer.byteLength((body as { markdown: { content: string } }).markdown.content) <= 4096,
  judge: byCode("errcode", {
    [-1]: { status: "failed", retryInMs: 0 },
    45009: { status: "failed", retryInMs: 60_000 },
  }),
  rates: [[20, 60_000]],
};

const SERVICES = { slack, feishu, dingtalk, wecom };

export function chatChannel(settings: Settings<keyof typeof SERVICES> & { secret?: string }): Channel {
  const { type, url, secret, timeout } = settings;
  const service = SERVICES[type];
  const excerpt = (message: Message): Excerpt =>
    excerptOf(message, CHAT_ROOM, (part) => service.fits(service.body(part, SAMPLE_ID, secret)));
  return {
    type,
    secrets: [url, secret ?? ""],
    deduplicates: service.deduplicates,
    pace: { key: url, rates: service.rates },
    excerpt,
    send({ message, id, signal }) {
      const target = new URL(url);
      if (secret) service.signUrl?.(target, secret);
      const body = JSON.stringify(service.body(excerpt(message), id, secret));
      return post({ url: target.href, body, timeout, signal, judge: service.judge });
    },
  };
}
