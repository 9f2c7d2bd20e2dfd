import { scriptedModel } from "skillwright/testing";
import { z } from "zod";
import { skillOf } from "../support/runtime.js";

const echo = { work: ({ input }) => input };

export const weekly = skillOf("weekly_report", echo, {
  description: "Writes the weekly report from a tracker's export.",
  triggers: ["weekly report", "写周报"],
  notFor: ["monthly reports", "月报"],
  input: z.object({ source: z.string(), weeks: z.number().default(1) }),
});
export const monthly = skillOf("monthly_report", echo, {
  description: "Writes the monthly report.",
  triggers: ["monthly report", "月报"],
  input: z.object({}),
});
export const dispatch = skillOf("dispatch", echo, {
  description: "Assigns a ticket to the right person.",
  triggers: ["assign ticket", "派单"],
  input: z.object({}),
});

/** Skills with made-up words of their own, to make a catalog large. */
export const fillers = (count: number) =>
  Array.from({ length: count }, (_, at) =>
    skillOf(`filler_${at}`, echo, { description: `Handles ${wordFor(at)} records.` }),
  );
export const wordFor = (at: number) => `zq${[...String(at)].map((digit) => "bcdfghjklm"[digit]).join("o")}x`;

/** A model that picks `skill`, and then reads `fields` from the request. */
export const choosing = (skill, fields = {}, confidence = 0.9) =>
  scriptedModel((request) =>
    request.system.includes("JSON Schema")
      ? { answer: { fields: Object.entries(fields).map(([name, json]) => ({ name, json })) } }
      : { answer: { skill, confidence }, reason: "It fits." },
  );
