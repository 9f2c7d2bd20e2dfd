import { z } from "zod";
import { cronProblem, isTimezone, readTime } from "./timetable.js";
import type { ScheduleDefinition } from "./types.js";

export const nameSchema = z
  .string()
  .regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,127}$/u, 'A name is 1 to 128 letters, digits, "_", "-" or ".".');

export const notifySchema = z.preprocess(
  (given) => (typeof given === "string" ? given.split(",") : given),
  z.array(z.string().trim().min(1)),
);

export const timezoneSchema = z
  .string()
  .trim()
  .refine(isTimezone, "Must be UTC or a place's IANA name, such as Asia/Shanghai, Europe/Berlin or America/New_York.");

const DURATION = "Write it like 90s, 10m or 2h.";
const label = z.preprocess((given) => (Number.isInteger(given) ? String(given) : given), z.string().min(1).max(512));

const oneOf = <const Word extends string>(...words: Word[]) => z.string().toLowerCase().pipe(z.enum(words));

/** With the defaults that a file gives all of its entries. */
export function definitionSchema(shared: { timezone?: string; notify?: string[] } = {}): z.ZodType<ScheduleDefinition> {
  return z.strictObject({
    cron: z
      .string()
      .overwrite((cron) => cron.trim().replace(/\s+/g, " "))
      .superRefine((cron, context) => {
        const message = cronProblem(cron);
        if (message) context.addIssue({ code: "custom", message });
      }),
    timezone: shared.timezone ? timezoneSchema.default(shared.timezone) : timezoneSchema,
    skill: z.string().min(1),
    input: z.unknown().optional(),
    version: label.optional(),
    tenant: label.optional(),
    missed: oneOf("latest", "all", "skip").default("latest"),
    overlap: oneOf("wait", "skip", "allow").default("wait"),
    grace: z
      .custom<ScheduleDefinition["grace"]>((given) => /^[1-9]\d{0,5}\s*[smhdw]$/.test(String(given)), DURATION)
      .default("10m"),
    since: z
      .string()
      .refine((given) => readTime(given, "UTC", "start") !== undefined, "Write it like 2027-01-04 or 2027-01-04 09:00.")
      .optional(),
    notify: notifySchema.default(shared.notify ?? []),
  });
}
