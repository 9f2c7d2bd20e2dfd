import { createHmac } from "node:crypto";
import type { Channel } from "./channel.js";
import { AMPLE_ROOM, type Excerpt, excerptOf } from "./excerpt.js";
import { post } from "./http.js";
import type { Message } from "./message.js";
import type { Settings } from "./settings.js";

const MOST_BYTES = 1_000_000;

const excerpt = (message: Message): Excerpt =>
  excerptOf(message, AMPLE_ROOM, (part) => Buffer.byteLength(JSON.stringify(part)) <= MOST_BYTES);

/** Posts the message as JSON, with the headers and signature of Standard Webhooks. */
export function webhookChannel({ url, secret, headers, deduplicates, timeout }: Settings<"webhook">): Channel {
  const key = secret?.startsWith("whsec_") ? Buffer.from(secret.slice("whsec_".length), "base64") : secret;
  const tokens = Object.entries(headers).filter(([name]) => /auth|token|secret|key|cookie|sign/i.test(name));
  return {
    type: "webhook",
    secrets: [url, secret ?? "", ...tokens.map(([, value]) => value.replace(/^\w+ /, ""))],
    deduplicates,
    excerpt,
    send({ message, id, signal }) {
      const body = JSON.stringify(excerpt(message));
      const timestamp = String(Math.floor(Date.now() / 1000));
      const signature = key && createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
      const ours = {
        "idempotency-key": id,
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        ...(signature && { "webhook-signature": `v1,${signature}` }),
      };
      return post({ url, body, headers: { ...Object.fromEntries(new Headers(headers)), ...ours }, timeout, signal });
    },
  };
}
