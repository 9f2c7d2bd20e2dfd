import { Secrets } from "../../core/secrets.js";
import type { Pace } from "../pace.js";
import type { Excerpt } from "./excerpt.js";
import type { Message } from "./message.js";

/** A channel of your own, given in `services.channels`. */
export interface CustomChannel {
  /** Throwing means that the message was not sent. `id` is the same on every try. */
  send(message: Message, attempt: { id: string; signal: AbortSignal }): void | Promise<void>;
  /** Whether sending again with the same `id` is harmless. */
  deduplicates?: boolean;
}

/** How one try went. "unknown" means that the message may have arrived. */
export interface Outcome {
  status: "sent" | "failed" | "unknown";
  problem?: string;
  /** Set when another try may soon work: the least time to wait for it. */
  retryInMs?: number;
  /** The recipients that took a mail which others refused. */
  accepted?: string[];
}

export interface Sending {
  message: Message;
  id: string;
  /** Those that still need the message. */
  recipients: readonly string[];
  signal: AbortSignal;
}

export interface Channel {
  type: string;
  secrets: readonly string[];
  /** A mail's addresses. Any other channel is a single recipient. */
  recipients?: readonly string[];
  deduplicates?: boolean;
  pace?: Pace;
  /** The part of `message` that it would show. */
  excerpt?(message: Message): Excerpt;
  /** Never throws. */
  send(sending: Sending): Promise<Outcome>;
  /** Reaches the server without sending. Throws if it can't. */
  probe?(): Promise<void>;
}

/** A server's error may echo a secret whole, or only the token out of a URL. */
export function hideSecrets(channel: Channel | undefined, text: string): string {
  const secrets = new Secrets();
  for (const secret of channel?.secrets ?? []) {
    const parts = /^https?:/i.test(secret) ? secret.split(/[/?&=]/).slice(3) : [];
    const tokens = parts.filter((part) => !/^[a-z_-]{0,23}$/.test(part));
    for (const each of [secret, ...tokens]) secrets.add(each);
  }
  return secrets.hideInMessage(text);
}
