import type { Priority, State, TaskRecord } from "./task.js";

type CodedField = "status" | "state" | "assignee" | "priority" | "type" | "due" | "labels";

/**
 * Tasks by column, as plain JSON with few values in it. A step's output is stored, and copied for
 * each reader, which for 100,000 objects takes longer than reading their file.
 */
export interface PackedTasks {
  id: string[];
  title: string[];
  /** These two are empty when no task has one. */
  url: string[];
  description: string[];
  /** The values that a field takes, and each task's place among them: from 1, in base64, and 0 for none. */
  coded: Record<CodedField, { values: string[]; places: string }>;
  /** Each task's created, updated and finished times, as floats in base64. */
  times: string;
}

const toBase64 = ({ buffer }: { buffer: ArrayBuffer }): string => Buffer.from(buffer).toString("base64");
const fromBase64 = (text: string): ArrayBuffer => new Uint8Array(Buffer.from(text, "base64")).buffer;
const placesFor = (values: readonly unknown[]) => (values.length < 256 ? Uint8Array : Uint32Array);

export function packTasks(tasks: readonly TaskRecord[]): PackedTasks {
  const code = (read: (task: TaskRecord) => string | undefined): { values: string[]; places: string } => {
    const known = new Map<string, number>();
    const places = new Uint32Array(tasks.length);
    for (let index = 0; index < tasks.length; index++) {
      const value = read(tasks[index] as TaskRecord);
      if (value !== undefined) places[index] = known.get(value) ?? known.set(value, known.size + 1).size;
    }
    const values = [...known.keys()];
    return { values, places: toBase64(new (placesFor(values))(places)) };
  };
  const text = (read: (task: TaskRecord) => string | undefined): string[] =>
    tasks.some(read) ? tasks.map((task) => read(task) ?? "") : [];
  const times = new Float64Array(tasks.length * 3);
  let at = 0;
  for (const { created = Number.NaN, updated = Number.NaN, finished = Number.NaN } of tasks) {
    times[at++] = created;
    times[at++] = updated;
    times[at++] = finished;
  }
  return {
    id: tasks.map((task) => task.id),
    title: tasks.map((task) => task.title),
    url: text((task) => task.url),
    description: text((task) => task.description),
    coded: {
      status: code((task) => task.status),
      state: code((task) => task.state),
      assignee: code((task) => task.assignee),
      priority: code((task) => task.priority),
      type: code((task) => task.type),
      due: code((task) => task.due),
      labels: code((task) => task.labels && JSON.stringify(task.labels)),
    },
    times: toBase64(times),
  };
}

/**
 * The tasks in `fetch_task_records`' artifacts, packed or not. A field that a packed task lacks comes
 * back as `undefined`, since objects of one shape are quicker to read.
 */
export function unpackTasks({ tasks, packed }: { tasks: TaskRecord[]; packed: PackedTasks | null }): TaskRecord[] {
  if (!packed) return tasks;
  const { id, title, url, description, coded, times } = packed;
  const decode = <Value extends string>({ values, places }: { values: string[]; places: string }) => {
    const [all, at] = [[undefined, ...values], new (placesFor(values))(fromBase64(places))];
    return (index: number) => all[at[index] as number] as Value | undefined;
  };
  const [status, assignee, type, due, labels] = [
    decode(coded.status),
    decode(coded.assignee),
    decode(coded.type),
    decode(coded.due),
    decode(coded.labels),
  ];
  const [state, priority] = [decode<State>(coded.state), decode<Priority>(coded.priority)];
  const floats = new Float64Array(fromBase64(times));
  const time = (at: number): number | undefined => (Number.isNaN(floats[at]) ? undefined : floats[at]);
  return id.map((each, index) => {
    const names = labels(index);
    return {
      id: each,
      title: title[index] as string,
      status: status(index) as string,
      state: state(index) as State,
      assignee: assignee(index),
      priority: priority(index),
      type: type(index),
      labels: names === undefined ? undefined : JSON.parse(names),
      url: (url.length > 0 && url[index]) || undefined,
      created: time(index * 3),
      updated: time(index * 3 + 1),
      finished: time(index * 3 + 2),
      due: due(index),
      description: (description.length > 0 && description[index]) || undefined,
    };
  });
}
