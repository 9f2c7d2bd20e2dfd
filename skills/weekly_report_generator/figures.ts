import { isOpen, TASK_STATES, type TaskRecord, type TaskSet, type TaskState } from "skillwright/connectors";
import { type Coverage, coverageOf } from "./coverage.js";
import {
  type Exception,
  findExceptions,
  priorityRank,
  REASONS,
  type Reason,
  type Verdict,
  verdictOf,
} from "./exceptions.js";
import type { ReportInput } from "./input.js";
import { DAY_MS, dayOf, findPeriod, type Period, type Week } from "./period.js";

/** How many rows of each list a report shows. Its totals and `tickets` always hold them all. */
const SHOWN = { attention: 12, completed: 15, cancelled: 5, dueNext: 10, people: 12 };

export interface WeekFigures {
  week: string;
  firstDay: string;
  created: number;
  completed: number;
  cancelled: number;
  /** The tasks that were open when the week ended. */
  backlog: number;
  /** From creation to completion, over the week's completed tasks. */
  medianDays: number | null;
}

export interface Totals extends Omit<WeekFigures, "week" | "firstDay">, Record<Reason, number> {
  records: number;
  backlogChange: number;
  /** Done, with no date to place it in a week. */
  undated: number;
  attention: number;
  dueNext: number;
  people: number;
}

export interface Load {
  /** Null for the tasks that nobody has. */
  person: string | null;
  open: number;
  inProgress: number;
  attention: number;
  completed: number;
}

type Flow<T> = Record<"created" | "completed" | "cancelled", T[]>;

/** The ids behind each figure. */
export interface Tickets
  extends Flow<string>,
    Record<Reason | "backlog" | "undated" | "attention" | "dueNext", string[]> {
  byStatus: Record<TaskState, string[]>;
  byWeek: Record<string, Flow<string>>;
  byPerson: { person: string | null; open: string[]; completed: string[] }[];
}

export interface Figures extends Pick<TaskSet, "source" | "notes"> {
  period: Period;
  verdict: Verdict;
  totals: Totals;
  /** As the source stands, whatever the week. */
  byStatus: Record<TaskState, number>;
  /** Eight weeks, ending with the report's. */
  trend: WeekFigures[];
  shown: {
    attention: Exception[];
    completed: TaskRecord[];
    cancelled: TaskRecord[];
    dueNext: TaskRecord[];
    load: Load[];
  };
  tickets: Tickets;
  coverage: Coverage;
}

const ids = (tasks: readonly TaskRecord[]): string[] => tasks.map(({ id }) => id);

/** One `undefined` would make the whole output slower to store. */
const withoutUndefined = <T>(value: T): T => JSON.parse(JSON.stringify(value));

const keyed = <Key extends string, Value>(keys: readonly Key[], make: (key: Key) => Value): Record<Key, Value> =>
  Object.fromEntries(keys.map((key) => [key, make(key)])) as Record<Key, Value>;

/** Computes every figure of the report. */
export function aggregate(found: TaskSet, input: ReportInput, now: Date): Figures {
  const { tasks, source, notes } = found;
  const { period, weeks } = findPeriod(input, source.timezone, now.getTime());
  const coverage = coverageOf(found, period);
  const flows = flowsOf(tasks, weeks);
  // What was closed before the trend begins is in no week's backlog, and that is most of a large export.
  const { start } = weeks[0] as Week;
  const recent = tasks.filter((task) => isOpen(task) || (task.finished ?? -Infinity) >= start);
  const backlogs = backlogsOf(recent, weeks);
  const trend = weeks.map((week, index) =>
    figuresOf(week, flows[index] as Flow<TaskRecord>, backlogs[index] as number),
  );
  const [before, { week: _, firstDay: __, ...thisWeek }] = trend.slice(-2) as [WeekFigures, WeekFigures];
  const flow = flows.at(-1) as Flow<TaskRecord>;

  const backlog = recent.filter((task) => wasOpenAt(task, period.end));
  // What has been finished since the week ended needs no more attention.
  const open = backlog.filter(isOpen);
  const exceptions = findExceptions(open, period, input.staleDays);
  const dueNext = findDueNext(open, period);
  const people = loadOf(open, flow.completed, exceptions);

  const byStatus = keyed(TASK_STATES, (): string[] => []);
  for (const { id, state } of tasks) byStatus[state].push(id);
  const idsOf = (each: Flow<TaskRecord>): Flow<string> =>
    keyed(["created", "completed", "cancelled"], (kind) => ids(each[kind]));
  const lists = {
    ...keyed(REASONS, (reason) =>
      exceptions.filter(({ reasons }) => reasons.includes(reason)).map(({ task }) => task.id),
    ),
    attention: exceptions.map(({ task }) => task.id),
    dueNext: ids(dueNext),
    undated: ids(tasks.filter(({ state, finished }) => state === "done" && finished === undefined)),
  };
  const sizes = keyed(Object.keys(lists) as (keyof typeof lists)[], (name) => lists[name].length);
  const byImportance = (a: TaskRecord, b: TaskRecord): number =>
    priorityRank(a) - priorityRank(b) || Number(b.finished) - Number(a.finished);

  return {
    source,
    notes,
    period,
    coverage,
    verdict: coverage.touchesWeek ? verdictOf(exceptions, open.length) : "no_data",
    totals: {
      records: tasks.length,
      ...thisWeek,
      backlogChange: thisWeek.backlog - before.backlog,
      ...sizes,
      people: people.length,
    },
    byStatus: keyed(TASK_STATES, (state) => byStatus[state].length),
    trend,
    shown: withoutUndefined({
      attention: exceptions.slice(0, SHOWN.attention),
      completed: flow.completed.toSorted(byImportance).slice(0, SHOWN.completed),
      cancelled: flow.cancelled.toSorted(byImportance).slice(0, SHOWN.cancelled),
      dueNext: dueNext.slice(0, SHOWN.dueNext),
      load: people
        .slice(0, SHOWN.people)
        .map((each) => ({ ...each, open: each.open.length, completed: each.completed.length })),
    }),
    tickets: {
      ...idsOf(flow),
      backlog: ids(backlog),
      ...lists,
      byStatus,
      byWeek: Object.fromEntries(weeks.map(({ week }, index) => [week, idsOf(flows[index] as Flow<TaskRecord>)])),
      byPerson: people.map(({ person, open, completed }) => ({ person, open, completed })),
    },
  };
}

/** A closed task with no date is taken to have closed long ago, so it moves no week's backlog. */
const wasOpenAt = (task: TaskRecord, time: number): boolean =>
  (task.created ?? -Infinity) < time && (isOpen(task) || (task.finished ?? -Infinity) >= time);

function flowsOf(tasks: readonly TaskRecord[], weeks: readonly Week[]): Flow<TaskRecord>[] {
  const flows = weeks.map((): Flow<TaskRecord> => ({ created: [], completed: [], cancelled: [] }));
  const { start } = weeks[0] as Week;
  const flowAt = (time: number | undefined): Flow<TaskRecord> | undefined =>
    time === undefined || time < start ? undefined : flows[weeks.findIndex(({ end }) => time < end)];
  for (const task of tasks) {
    flowAt(task.created)?.created.push(task);
    flowAt(task.finished)?.[task.state === "done" ? "completed" : "cancelled"].push(task);
  }
  return flows;
}

function backlogsOf(tasks: readonly TaskRecord[], weeks: readonly Week[]): number[] {
  const tallies = weeks.map(({ end }) => ({ end, open: 0 }));
  for (const task of tasks) for (const tally of tallies) if (wasOpenAt(task, tally.end)) tally.open++;
  return tallies.map(({ open }) => open);
}

function figuresOf({ week, firstDay }: Week, flow: Flow<TaskRecord>, backlog: number): WeekFigures {
  const durations = Float64Array.from(flow.completed, ({ created, finished }) => Number(finished) - Number(created))
    .filter((duration) => duration >= 0)
    .sort();
  const middle = (durations.length - 1) / 2;
  const median = (Number(durations[Math.floor(middle)]) + Number(durations[Math.ceil(middle)])) / 2;
  const medianDays = durations.length === 0 ? null : Math.round((median / DAY_MS) * 10) / 10;
  const { created, completed, cancelled } = flow;
  return {
    week,
    firstDay,
    created: created.length,
    completed: completed.length,
    cancelled: cancelled.length,
    backlog,
    medianDays,
  };
}

function findDueNext(open: readonly TaskRecord[], { asOf, lastDay, timezone }: Period): TaskRecord[] {
  const [from, to] = [dayOf(asOf, timezone), dayOf(Date.parse(lastDay) + 7 * DAY_MS, "UTC")];
  return open
    .filter(({ due }) => due !== undefined && due >= from && due <= to)
    .sort(
      (a, b) =>
        Number(String(a.due) > String(b.due)) - Number(String(a.due) < String(b.due)) ||
        priorityRank(a) - priorityRank(b),
    );
}

type Holdings = Omit<Load, "open" | "completed"> & Record<"open" | "completed", string[]>;

/** A task that several people share counts for each. */
function loadOf(
  open: readonly TaskRecord[],
  completed: readonly TaskRecord[],
  exceptions: readonly Exception[],
): Holdings[] {
  const people = new Map<string | null, Holdings>();
  const holdingsOf = (person: string | null): Holdings => {
    if (!people.has(person)) people.set(person, { person, open: [], inProgress: 0, attention: 0, completed: [] });
    return people.get(person) as Holdings;
  };
  const teams = new Map<string | undefined, Holdings[]>();
  const holders = ({ assignee }: TaskRecord): Holdings[] => {
    if (!teams.has(assignee)) teams.set(assignee, (assignee?.split("; ") ?? [null]).map(holdingsOf));
    return teams.get(assignee) as Holdings[];
  };
  for (const task of open) {
    for (const holder of holders(task)) {
      holder.open.push(task.id);
      if (task.state === "in_progress") holder.inProgress++;
    }
  }
  for (const task of completed) for (const holder of holders(task)) holder.completed.push(task.id);
  for (const { task } of exceptions) for (const holder of holders(task)) holder.attention++;
  return [...people.values()].sort((a, b) => b.open.length - a.open.length || b.completed.length - a.completed.length);
}
