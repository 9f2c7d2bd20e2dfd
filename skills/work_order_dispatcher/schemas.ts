import { isLiveSource } from "skillwright/connectors";
import { z } from "zod";
import { sourceFields } from "../fetch_task_records/input.js";

export const MOST_PEOPLE = 5000;

const { source, timezone, ...formatFields } = sourceFields;

export const Input = z
  .strictObject({
    orders: source,
    people: z
      .union([z.string().trim().min(1), z.array(z.record(z.string(), z.unknown())).max(MOST_PEOPLE)])
      .describe("a YAML, CSV or xlsx file, or a list of records: name, skills, capacity, shifts, timezone, leave"),
    apply: z.boolean().default(false).describe("write the assignments to the tracker, after approval"),
    at: z.iso.datetime({ offset: true }).optional().describe("the time to dispatch for; by default now"),
    timezone: timezone.describe("for due dates, and for people who have no zone of their own"),
    format: z.strictObject(formatFields).optional().describe("how to read the orders, as for fetch_task_records"),
  })
  .refine(({ apply, orders }) => !apply || isLiveSource(orders), {
    path: ["apply"],
    message: "only a live source, as live:NAME, can be written to",
  });
export type Input = z.infer<typeof Input>;

export const Urgency = z.enum(["urgent", "high", "medium", "low"]);
export type Urgency = z.infer<typeof Urgency>;

const order = {
  order: z.string(),
  title: z.string(),
  skills: z.array(z.string()),
  urgency: Urgency,
  reason: z.string(),
};

export const Output = z.object({
  summary: z.string(),
  assignments: z.array(z.object({ ...order, person: z.string(), status: z.enum(["proposed", "assigned"]) })),
  unassigned: z.array(
    z.object({ ...order, cause: z.enum(["unknown_kind", "no_skill", "off_duty", "no_capacity", "taken", "refused"]) }),
  ),
  people: z.array(
    z.object({ name: z.string(), available: z.boolean(), capacity: z.number(), held: z.number(), added: z.number() }),
  ),
  applied: z.boolean(),
});
export type Output = z.infer<typeof Output>;
