import { decide, decision } from "skillwright";
import { z } from "zod";
import { skillOf } from "./runtime.js";

export const SEVERITY = z.object({ severity: z.enum(["low", "medium", "high"]) });
export const CRITERIA = "high: data was lost. medium: some are blocked. Anything else: low.";

/** A skill named "rater" whose step "rate" decides on its input. `question` may be a function of the step's argument. */
export function rater(options = {}, question: object = {}, fields = {}) {
  const rate = (context) =>
    decide({
      criteria: CRITERIA,
      evidence: context.input,
      answer: SEVERITY,
      ...(typeof question === "function" ? question(context) : question),
    });
  const skill = skillOf("rater", { rate }, fields);
  decision(options)(skill, "rate");
  return skill;
}

export const rated = (severity: string) => ({ answer: { severity } });

/** A small seeded generator of numbers from 0 to 1. */
export function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** The source of a project's skill like `rater`, for the command line and other processes. */
export const RATER_SOURCE = `
import { decide, decision } from "skillwright";
import { z } from "zod";
export default class Rater {
  name = "rater";
  description = "Use when a support ticket needs a severity.";
  input = z.object({ text: z.string() });
  procedure = ["rate"];
  rate({ input }) {
    const answer = z.object({ severity: z.enum(["low", "medium", "high"]) });
    return decide({ criteria: process.env.CRITERIA ?? ${JSON.stringify(CRITERIA)}, evidence: input.text, answer });
  }
}
decision()(Rater.prototype, "rate");
`;
