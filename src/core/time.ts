import { SkillError } from "./errors.js";

export interface Clock {
  now(): Date;
}

export const systemClock: Clock = { now: () => new Date() };

/** Milliseconds, or a number with a unit, such as "30s", "15m" or "2d". */
export type Duration = number | `${number}${"ms" | "s" | "m" | "h" | "d" | "w"}`;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };

export function toMilliseconds(duration: Duration | string): number {
  const [, amount, unit = "ms"] = /^(\d+(?:\.\d+)?)\s*(ms|s|m|h|d|w)$/.exec(String(duration)) ?? [];
  const milliseconds = Number(amount ?? (typeof duration === "number" ? duration : Number.NaN)) * (UNIT_MS[unit] ?? 1);
  if (Number.isFinite(milliseconds) && milliseconds >= 0) return milliseconds;
  throw new SkillError(
    "invalid_duration",
    `"${duration}" is not a duration. Write it like 500ms, 30s, 15m, 12h, 2d or 4w.`,
  );
}
