import { setTimeout as sleep } from "node:timers/promises";
import type { Channel } from "./channel.js";

// Requests don't arrive as evenly as they leave.
const MARGIN = 1.1;

const sentAt = new Map<string, number[]>();

/** Waits until one more message from this process keeps within the channel's rates. */
export async function pace(channel: Channel, signal: AbortSignal): Promise<void> {
  if (!channel.pace?.rates.length) return;
  const { key, rates } = channel.pace;
  for (;;) {
    const now = performance.now();
    const times = sentAt.get(key) ?? [];
    const wait = Math.max(...rates.map(([most, perMs]) => (times.at(-most) ?? -Infinity) + perMs * MARGIN - now));
    if (wait <= 0) {
      sentAt.set(key, [...times, now].slice(-Math.max(...rates.map(([most]) => most))));
      return;
    }
    await sleep(wait, undefined, { signal });
  }
}
