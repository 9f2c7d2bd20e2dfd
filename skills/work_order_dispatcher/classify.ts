import { decide, decision, Skill, type Step } from "skillwright";
import { z } from "zod";
import { fold } from "./people.js";
import { Urgency } from "./schemas.js";

export const NO_SKILL = "(none)";

const URGENT_WORDS = /(?<!\b(?:not|non|no)[ -])\b(urgent|asap|emergency|outage)\b|(?<![不非])紧急|加急/;

const Batch = z.object({
  skills: z.array(z.string()),
  orders: z.array(z.object({ position: z.number(), text: z.string() })),
});
export type Batch = z.infer<typeof Batch>;

export interface Reading {
  /** The order's place among the unassigned ones. Ids can repeat across projects. */
  position: number;
  skill: string;
  urgency: Urgency;
}

type At<K extends "read" | "terminate"> = Step<ClassifyWorkOrders, K>;

/** The dispatcher's decision point. It is a skill of its own so that each batch has its own context and record. */
export class ClassifyWorkOrders extends Skill {
  readonly name = "classify_work_orders";
  readonly description = "Use when work orders' text must be read for the skill that each needs and its urgency.";
  readonly input = Batch;
  readonly procedure = ["read"] as const;

  @decision()
  read({ input: { skills, orders } }: At<"read">) {
    const reading = z.object({ n: z.number().int(), skill: z.enum([NO_SKILL, ...skills]), urgency: Urgency });
    const coversAll = (readings: { n: number }[]): boolean =>
      readings.length === orders.length && orders.every((_, n) => readings.some((each) => each.n === n));
    return decide({
      criteria: [
        "For each work order, give its number n, the one skill that the work needs, and its urgency.",
        `Choose ${NO_SKILL} when no listed skill clearly fits.`,
        "urgent: people are in danger, damage is spreading, or a service is down for everyone.",
        "high: somebody cannot do their work. low: cosmetic, or it can wait for weeks. medium: anything else.",
      ].join("\n"),
      evidence: orders.map(({ text }, n) => ({ n, text })),
      answer: z.object({ orders: z.array(reading).refine(coversAll, "must have each order's n exactly once") }),
      fallback: () => ({ orders: orders.map(({ text }, n) => ({ n, ...byKeywords(fold(text), skills) })) }),
    });
  }

  terminate({ input, read }: At<"terminate">) {
    const readings: Reading[] = read.orders.map(({ n, ...reading }) => ({
      position: input.orders[n]?.position ?? -1,
      ...reading,
    }));
    return { artifacts: { readings } };
  }
}

/** Without a model, an order gets a skill only if its text names exactly one. */
function byKeywords(text: string, skills: string[]): Omit<Reading, "position"> {
  const spaced = (words: string): string => ` ${words.replace(/[^\p{L}\p{N}+#]+/gu, " ")} `;
  const words = spaced(text);
  const named = skills.filter(
    (skill) => text.includes(skill) && (/\p{sc=Han}/u.test(skill) || words.includes(spaced(skill))),
  );
  return {
    skill: (named.length === 1 && named[0]) || NO_SKILL,
    urgency: URGENT_WORDS.test(text) ? "urgent" : "medium",
  };
}
