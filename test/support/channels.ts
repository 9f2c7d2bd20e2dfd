import { createHmac } from "node:crypto";
import { createServer } from "node:http";
import { SMTPServer } from "smtp-server";
import { onTestFinished } from "vitest";

export const SIGNING_SECRET = "demo-signing-value";
const TOKEN = "7f3a9c1e-hook-5b2d8e4f6a01";

const hmac = (key, text) => createHmac("sha256", key).update(text).digest("base64");
const withinAnHour = (milliseconds) => Math.abs(Date.now() - milliseconds) < 3_600_000;
const json = (value) => ({ body: JSON.stringify(value) });
const recent = (times, milliseconds) => times.filter((time) => time > Date.now() - milliseconds).length;

export const feishuSign = (timestamp, secret) => hmac(`${timestamp}\n${secret}`, "");

// Each gives the service's refusal, or else what a reader would see.
const RULES = {
  slack({ body, raw }) {
    const elements = (body.blocks ?? []).flatMap((block) => block.elements).flatMap((section) => section.elements);
    const isValid = ({ type, text, url }) =>
      (type === "text" || (type === "link" && URL.canParse(url))) && text.length > 0 && text.length <= 3000;
    if (!body.text) return { status: 400, body: "no_text" };
    if (body.blocks.length > 50 || !elements.every(isValid)) return { status: 400, body: "invalid_blocks" };
    if (raw.length > 13_000) return { status: 400, body: "msg_blocks_too_long" };
    return { body: "ok", text: elements.map(({ text }) => text).join(""), pings: /<[!@]/.test(body.text) };
  },
  feishu({ body, raw, times }) {
    if (recent(times, 1000) >= 5) return json({ code: 11232, msg: "frequency limited" });
    if (body.sign !== feishuSign(body.timestamp, SIGNING_SECRET) || !withinAnHour(body.timestamp * 1000))
      return json({ code: 19021, msg: "sign match fail" });
    const page = body.content?.post?.zh_cn ?? body.content?.post?.en_us;
    if (Buffer.byteLength(raw) > 20_000 || body.msg_type !== "post" || !page?.content.length)
      return json({ code: 9499, msg: "Bad Request" });
    const text = [page.title, ...page.content.map((line) => line.map(({ text }) => text).join(""))].join("\n");
    return { ...json({ code: 0, msg: "success" }), text, pings: /<at |"tag":"at"/.test(raw) };
  },
  dingtalk({ body, raw, query, times }) {
    const timestamp = query.get("timestamp");
    if (recent(times, 60_000) >= 20) return json({ errcode: 410100, errmsg: "too fast" });
    if (query.get("sign") !== hmac(SIGNING_SECRET, `${timestamp}\n${SIGNING_SECRET}`) || !withinAnHour(timestamp))
      return json({ errcode: 310000, errmsg: "sign not match" });
    if (Buffer.byteLength(raw) > 20_000) return json({ errcode: 460101, errmsg: "message too long" });
    if (!body.markdown?.title || !body.markdown.text) return json({ errcode: 40035, errmsg: "missing parameter" });
    return { ...json({ errcode: 0, errmsg: "ok" }), text: body.markdown.text, pings: "at" in body, id: body.msgUuid };
  },
  wecom({ body, times }) {
    const text = body.markdown?.content ?? "";
    if (recent(times, 60_000) >= 20) return json({ errcode: 45009, errmsg: "api freq out of limit" });
    if (!text || Buffer.byteLength(text) > 4096) return json({ errcode: 40058, errmsg: "exceed max length 4096" });
    return { ...json({ errcode: 0, errmsg: "ok" }), text, pings: text.includes("<@") };
  },
  webhook({ raw, headers }) {
    const signature = hmac(SIGNING_SECRET, `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${raw}`);
    if (headers["webhook-signature"] !== `v1,${signature}`) return { status: 401, body: "bad signature" };
    return { status: 204, text: raw, pings: false };
  },
};

/**
 * A local stand-in for a chat service, which enforces its size and rate limits and its signature.
 * Each entry of `script` takes one request: a reply to give instead, "hang" or "drop" to take the message and not answer.
 */
export async function chatStandIn(type: keyof typeof RULES) {
  const messages = [];
  const script = [];
  const times = [];
  const server = createServer(async (request, response) => {
    const raw = Buffer.concat(await request.toArray()).toString();
    const [body, { headers }, next] = [JSON.parse(raw), request, script.shift()];
    const query = new URL(request.url, "http://localhost").searchParams;
    const reply = typeof next === "object" ? next : RULES[type]({ body, raw, query, headers, times });
    times.push(Date.now());
    const isRepeat = reply.id && messages.some(({ id }) => id === reply.id);
    if (reply.text && !isRepeat) messages.push({ text: reply.text, pings: reply.pings, id: reply.id, body, headers });
    if (next === "drop") request.socket.destroy();
    else if (next !== "hang") response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  const url = `http://127.0.0.1:${server.address().port}/hook/${TOKEN}`;
  const settings = { type, url, ...(type !== "slack" && type !== "wecom" && { secret: SIGNING_SECRET }) };
  return { url, token: TOKEN, settings, messages, script, times, close };
}

/** A real SMTP server. It refuses the addresses in `refused`, and takes mail without answering while `hang` is set. */
export async function smtpServer(options = {}) {
  const smtp = { mails: [], refused: new Set(), hang: false, settings: undefined };
  const refusal = (text, responseCode) => Object.assign(new Error(text), { responseCode });
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 10,
    onAuth: ({ username, password }, _, done) =>
      password === "mail-pass-4821" ? done(null, { user: username }) : done(refusal(`No login with ${password}`, 535)),
    onRcptTo: ({ address }, _, done) => done(smtp.refused.has(address) ? refusal("No such user", 550) : null),
    async onData(stream, { envelope }, done) {
      const raw = Buffer.concat(await stream.toArray()).toString();
      const bytes = raw.replaceAll("=\r\n", "").replace(/=([0-9A-F]{2})/g, (_, hex) => String.fromCharCode(`0x${hex}`));
      const text = Buffer.from(bytes, "latin1").toString();
      smtp.mails.push({ to: envelope.rcptTo.map(({ address }) => address), raw, text });
      if (!smtp.hang) done();
    },
    ...options,
  });
  server.on("error", () => {});
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  smtp.settings = {
    type: "email",
    host: "127.0.0.1",
    port: server.server.address().port,
    user: "reports",
    password: "mail-pass-4821",
    from: "Reports <reports@example.com>",
    to: ["dev-1@example.com", "dev-2@example.com"],
  };
  return smtp;
}
