import { randomBytes } from "node:crypto";
import { z } from "zod";

export const STEPS = ["first", "second", "third", "fourth", "fifth"];
export const Input = z.object({ id: z.number() });
export const Output = z.object({
  id: z.number(),
  items: z.array(z.object({ key: z.string(), title: z.string(), points: z.number(), done: z.boolean() })),
  blob: z.string().optional(),
});

/** One step's work: about 1 KB, made from the step before and checked by zod. */
export function work(name, previous) {
  const items = Array.from({ length: 10 }, (_, n) => ({
    key: `${name}-${previous.id}-${n}`,
    title: "Retry the export after the gateway times out",
    points: n,
    done: n % 2 === 0,
  }));
  // Random, so that no store can compress it away.
  const large = name === STEPS[0] && process.env.LARGE_OUTPUT && { blob: randomBytes(750_000).toString("base64") };
  return Output.parse({ id: previous.id + 1, items, ...large });
}
