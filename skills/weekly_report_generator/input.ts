import { z } from "zod";
import { sourceFields } from "../fetch_task_records/input.js";
import { isWeek, WEEKDAYS } from "./period.js";
import { SAMPLE, sampleRecords } from "./sample.js";

export const reportInput = z.strictObject({
  ...sourceFields,
  source: sourceFields.source.describe(`${sourceFields.source.description}; "sample" is a made-up export`),
  week: z
    .string()
    .refine(isWeek, "must be a week such as 2026-W10, or a day in it such as 2026-03-04")
    .optional()
    .describe("such as 2026-W10, or any day in it; by default the last complete week"),
  weekStart: z.enum(WEEKDAYS).default("monday").describe("the week's first day"),
  language: z.enum(["en", "zh"]).default("en").describe("the report's language"),
  title: z.string().trim().min(1).max(120).optional().describe("the report's heading, such as the team's name"),
  staleDays: z.int().min(1).default(14).describe("work in progress is stale after this many days with no update"),
  outDir: z.string().min(1).optional().describe("the folder for the HTML and Markdown files; by default reports"),
  templates: z
    .strictObject({ html: z.string().min(1).optional(), markdown: z.string().min(1).optional() })
    .optional()
    .describe('Liquid files to use instead, as in {"html": "mine.liquid"}'),
  approval: z.boolean().default(false).describe("ask a person before anything is sent"),
  channels: z.array(z.string().min(1)).max(50).default([]).describe("the channels to send it to"),
});

export type ReportInput = z.output<typeof reportInput>;

type FetchInput = Pick<ReportInput, keyof typeof sourceFields> & { packed: true };

/** What the report asks of `fetch_task_records`. */
export async function fetchInputOf(input: ReportInput, scheduleZone: string | undefined): Promise<FetchInput> {
  const fields = Object.entries({ ...input, timezone: input.timezone ?? scheduleZone });
  const given = fields.filter(([field, value]) => field in sourceFields && value !== undefined);
  const source = input.source === SAMPLE ? await sampleRecords() : input.source;
  return { ...Object.fromEntries(given), source, packed: true };
}
