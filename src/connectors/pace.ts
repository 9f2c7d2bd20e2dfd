import { setTimeout as sleep } from "node:timers/promises";

export type Rate = readonly [most: number, perMs: number];

/** A service's limits, and what it counts them by. */
export interface Pace {
  key: string;
  rates: readonly Rate[];
}

// Requests don't arrive as evenly as they leave.
const MARGIN = 1.1;

const sentAt = new Map<string, number[]>();

/** Waits until one more request from this process keeps within the rates. */
export async function pace(limits: Pace | undefined, signal: AbortSignal): Promise<void> {
  if (!limits?.rates.length) return;
  const { key, rates } = limits;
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
