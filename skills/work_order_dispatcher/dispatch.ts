import type { TaskRecord } from "skillwright/connectors";
import { type Availability, availabilityAt } from "./availability.js";
import { match } from "./matching.js";
import type { Order } from "./orders.js";
import { fold, type Person } from "./people.js";
import type { Output } from "./schemas.js";

export interface Plan extends Pick<Output, "assignments" | "unassigned" | "people"> {
  /** Names that hold open orders but are not among the people. */
  strangers: string[];
}

interface Pool {
  /** Those who have the skills, and those of them who are at work. */
  skilled: number[];
  onDuty: number[];
}

export function dispatch(orders: Order[], people: Person[], tasks: TaskRecord[], now: Date): Plan {
  const availability = people.map((person) => availabilityAt(person, now));
  const { held, strangers } = workHeld(people, tasks);
  const loads = people.map(({ name, capacity }, at) => ({
    name,
    available: availability[at] === "available",
    capacity,
    held: held[at] ?? 0,
    added: 0,
  }));

  const pools = new Map<string, Pool>();
  const poolOf = ({ skills }: Order): Pool => {
    const key = JSON.stringify(skills ?? null);
    if (!pools.has(key)) {
      const skilled = people.flatMap((person, at) =>
        skills?.every((skill) => person.skills.includes(skill)) ? at : [],
      );
      pools.set(key, { skilled, onDuty: skilled.filter((at) => loads[at]?.available) });
    }
    return pools.get(key) as Pool;
  };
  const orderPools = orders.map(poolOf);
  const chosen = match(
    orderPools.map(({ onDuty }) => onDuty),
    loads.map((load) => load.capacity - load.held),
  );

  const plan: Plan = { assignments: [], unassigned: [], people: loads, strangers };
  for (const [at, order] of orders.entries()) {
    const pool = orderPools[at] as Pool;
    const load = loads[chosen[at] ?? -1];
    const entry = { order: order.id, title: order.title, skills: order.skills ?? [], urgency: order.urgency };
    if (!load) {
      const { cause, why } = whyNot(order, pool, availability);
      plan.unassigned.push({ ...entry, cause, reason: `${describe(order)} ${why}` });
      continue;
    }
    load.added++;
    const choice =
      pool.onDuty.length === 1
        ? "is the only one on shift who can take it"
        : `is one of ${pool.onDuty.length} on shift who can take it, picked by spare capacity`;
    const reason = `${describe(order)} ${load.name} ${choice}, and now holds ${load.held + load.added} of ${load.capacity}.`;
    plan.assignments.push({ ...entry, person: load.name, status: "proposed", reason });
  }
  return plan;
}

function workHeld(people: Person[], tasks: TaskRecord[]): { held: number[]; strangers: string[] } {
  const byAlias = people.flatMap(({ aliases }, at) => aliases.map((alias) => [alias, at] as const));
  const byName = new Map([...byAlias, ...people.map(({ name }, at) => [fold(name), at] as const)]);
  const held = people.map((person) => person.heldElsewhere);
  const strangers = new Set<string>();
  for (const name of tasks.flatMap(({ assignee }) => assignee?.split("; ") ?? [])) {
    const at = byName.get(fold(name));
    if (at === undefined) strangers.add(name);
    else held[at] = (held[at] ?? 0) + 1;
  }
  return { held, strangers: [...strangers] };
}

function describe({ urgency, nearDue, skills, read }: Order): string {
  const facts = [
    urgency === "urgent" ? "Urgent" : `Urgency ${urgency}`,
    nearDue && `due ${nearDue}`,
    skills?.length && `needs ${skills.join(" and ")}`,
  ];
  return `${facts.filter(Boolean).join(", ")}${read.length > 0 && skills ? ` (${read.join(" and ")} read from its text)` : ""}.`;
}

function whyNot(
  { skills }: Order,
  { skilled, onDuty }: Pool,
  availability: Availability[],
): { cause: Output["unassigned"][number]["cause"]; why: string } {
  if (!skills)
    return {
      cause: "unknown_kind",
      why: "Neither its fields nor its text name a skill that anybody has. Give it a type or a label.",
    };
  if (skilled.length === 0)
    return { cause: "no_skill", why: `Nobody has ${skills.length > 1 ? "all those skills" : "that skill"}.` };
  if (onDuty.length > 0)
    return {
      cause: "no_capacity",
      why: "Everybody on shift who can take it is at capacity, with work that they held or that comes first.",
    };
  const onLeave = skilled.filter((at) => availability[at] === "on leave").length;
  return {
    cause: "off_duty",
    why: `Nobody who can take it is on shift: ${skilled.length - onLeave} off shift, ${onLeave} on leave.`,
  };
}
