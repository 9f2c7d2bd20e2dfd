import { DateTime } from "luxon";
import { SkillError } from "skillwright";
import type { TaskRecord } from "skillwright/connectors";
import { type Batch, NO_SKILL, type Reading } from "./classify.js";
import { fold, type Person } from "./people.js";
import type { Urgency } from "./schemas.js";

const BATCH_SIZE = 25;
const LONGEST_TEXT = 500;
const MOST_SKILLS = 500;
const MOST_ORDERS = 200_000;
const NEAR_DAYS = 1;
const RANKS = { urgent: 0, near: 1, high: 2, medium: 3, low: 4 };

// A tracker's own types, which say nothing of the trade that the work needs.
const GENERIC_TYPE =
  /^(sub-?task|task|bug|defect|(user )?story|epic|issue|ticket|(new )?feature|improvement|enhancement|incident|problem|change|question|support|(service )?request|work order|other|任务|子任务|缺陷|需求|故障|工单|问题|其他)$/;

export interface Order {
  id: string;
  title: string;
  /** A person needs them all. Undefined when nothing tells what the order needs. */
  skills: string[] | undefined;
  urgency: Urgency;
  /** Set when it is overdue, or due today or tomorrow. */
  nearDue?: string;
  /** Which of the two came from its text and not its fields. */
  read: string[];
}

const skillsOf = (people: Person[]): Set<string> => new Set(people.flatMap(({ skills }) => skills));

function statedSkills({ type = "", labels = [] }: TaskRecord, known: Set<string>): string[] | undefined {
  if (known.size === 0) return [];
  const types = type
    .split(/[,;]/)
    .map(fold)
    .filter((each) => each !== "" && (known.has(each) || !GENERIC_TYPE.test(each)));
  const stated = new Set([...types, ...labels.map(fold).filter((label) => known.has(label))]);
  return stated.size > 0 ? [...stated].sort() : undefined;
}

/** The unassigned orders whose fields lack a kind or an urgency, in batches of bounded size. */
export function batchesToRead(tasks: TaskRecord[], people: Person[]): Batch[] {
  const known = skillsOf(people);
  const open = tasks.filter((task) => !task.assignee);
  if (open.length > MOST_ORDERS || known.size > MOST_SKILLS) {
    const limits = `${MOST_ORDERS} unassigned orders and ${MOST_SKILLS} different skills`;
    throw new SkillError("too_many_orders", `The limits are ${limits}; there are ${open.length} and ${known.size}.`);
  }
  const orders = open
    .map((task, position) => ({ task, position }))
    .filter(({ task }) => !task.priority || !statedSkills(task, known))
    .map(({ task: { title, description }, position }) => ({
      position,
      text: [title, description].filter(Boolean).join("\n").slice(0, LONGEST_TEXT),
    }));
  const skills = [...known].sort();
  return Array.from({ length: Math.ceil(orders.length / BATCH_SIZE) }, (_, n) => ({
    skills,
    orders: orders.slice(n * BATCH_SIZE, (n + 1) * BATCH_SIZE),
  }));
}

/** The unassigned orders, most pressing first. What a field says goes before what was read from the text. */
export function openOrders(
  tasks: TaskRecord[],
  people: Person[],
  batches: { readings: Reading[] }[],
  { now, timezone }: { now: Date; timezone: string },
): Order[] {
  const known = skillsOf(people);
  const readings = new Map(batches.flatMap((batch) => batch.readings.map((reading) => [reading.position, reading])));
  const nearUntil = `${DateTime.fromJSDate(now, { zone: timezone }).plus({ days: NEAR_DAYS }).toISODate()}`;
  return tasks
    .filter((task) => !task.assignee)
    .map((task, position) => {
      const { id, title, priority, due = "9999", created = Number.MAX_SAFE_INTEGER } = task;
      const stated = statedSkills(task, known);
      const { skill = NO_SKILL, urgency: readUrgency = "medium" } = readings.get(position) ?? {};
      const urgency = priority ?? readUrgency;
      const nearDue = due <= nearUntil ? due : undefined;
      const read = [...(stated ? [] : ["kind"]), ...(priority ? [] : ["urgency"])];
      const order: Order = {
        id,
        title,
        skills: stated ?? (skill === NO_SKILL ? undefined : [skill]),
        urgency,
        nearDue,
        read,
      };
      return { order, due, created, rank: Math.min(RANKS[urgency], nearDue ? RANKS.near : RANKS.low) };
    })
    .sort(
      (a, b) =>
        a.rank - b.rank ||
        Number(a.due > b.due) - Number(a.due < b.due) ||
        RANKS[a.order.urgency] - RANKS[b.order.urgency] ||
        a.created - b.created,
    )
    .map(({ order }) => order);
}
