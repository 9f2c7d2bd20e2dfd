import { DATE_ORDERS, MAX_TASKS, TASK_FIELDS, TASK_STATES } from "skillwright/connectors";
import { z } from "zod";

function isZone(timeZone: string): boolean {
  try {
    // Luxon also takes fixed offsets, which Intl doesn't.
    if (/^UTC([+-]\d\d?(:\d\d)?)?$/i.test(timeZone)) return true;
    // An abbreviation such as CST means different zones to different people.
    return !/^(?!GMT)[a-z]{2,3}T$/i.test(timeZone) && Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** What says where tasks come from and how to read them. Skills that call this one take the same fields. */
export const sourceFields = {
  source: z
    .union([z.string().min(1), z.array(z.record(z.string(), z.unknown())).max(MAX_TASKS)])
    .describe("a tracker's export (CSV, TSV, xlsx or JSON), a live source as live:NAME, or a list of records"),
  timezone: z
    .string()
    .refine(isZone, "must be a zone such as UTC or Asia/Shanghai")
    .optional()
    .describe("such as Asia/Shanghai; by default the schedule's, or this machine's"),
  columns: z
    .partialRecord(z.enum(TASK_FIELDS), z.string().min(1).nullable())
    .optional()
    .describe('the column for a field, as in {"status": "Stage"}; null ignores a field'),
  statuses: z
    .record(z.string(), z.enum(TASK_STATES))
    .optional()
    .describe('what a status means, as in {"Live": "done"}'),
  dateOrder: z.enum(DATE_ORDERS).optional().describe("how to read 03/04/2026, when no date in the source settles it"),
  encoding: z.string().min(1).optional().describe("the file's encoding, such as gb18030; by default it is detected"),
  sheet: z.string().optional().describe("the workbook's sheet; by default the one that looks like an export"),
  link: z
    .string()
    .regex(/^https?:\/\/\S*\{id\}\S*$/, "must be an http or https address that holds {id}")
    .optional()
    .describe("a link for each task, as in https://example.atlassian.net/browse/{id}"),
};
