import type { Priority, State, TaskRecord } from "./task.js";
import { remembering } from "./words.js";

const CODED_FIELDS = ["status", "state", "assignee", "priority", "type", "due", "labels"] as const;
type CodedField = (typeof CODED_FIELDS)[number];

/** Joined by GAP, since one long string is stored and copied far sooner than many. A list if any of them holds GAP. */
type Texts = string | string[];
const GAP = "\x7f";

function join(texts: string[]): Texts {
  if (!texts.some(Boolean)) return "";
  return texts.some((text) => text.includes(GAP)) ? texts : texts.join(GAP);
}

/** Gives the next text on each call, and "" past the last. */
function walk(texts: Texts): () => string {
  let at = 0;
  if (typeof texts !== "string") return () => texts[at++] ?? "";
  return () => {
    if (at >= texts.length) return "";
    const [from, gap] = [at, texts.indexOf(GAP, at)];
    at = (gap < 0 ? texts.length : gap) + 1;
    return texts.slice(from, at - 1);
  };
}

/**
 * Tasks by column, as plain JSON with few values in it. A step's output is stored, and copied for
 * each reader, which for 100,000 objects takes longer than reading their file.
 */
export interface PackedTasks {
  id: Texts;
  title: Texts;
  url: Texts;
  description: Texts;
  /** The values that a field takes, and each task's place among them: from 1, in base64, and 0 for none. */
  coded: Record<CodedField, { values: string[]; places: string }>;
  /** Each task's created, updated and finished times, as floats in base64. */
  times: string;
}

interface Fetched {
  tasks: TaskRecord[];
  packed: PackedTasks | null;
}

const toBase64 = ({ buffer }: { buffer: ArrayBuffer }): string => Buffer.from(buffer).toString("base64");
const fromBase64 = (text: string): ArrayBuffer => new Uint8Array(Buffer.from(text, "base64")).buffer;
const placesFor = (values: readonly unknown[]) => (values.length < 256 ? Uint8Array : Uint32Array);

/** Collects one coded column. */
class Coder {
  readonly #values: string[] = [];
  readonly #placeOf = remembering((value: string) => this.#values.push(value));
  readonly #places: Uint32Array;

  constructor(length: number) {
    this.#places = new Uint32Array(length);
  }

  set(index: number, value: string | undefined): void {
    if (value !== undefined) this.#places[index] = this.#placeOf(value);
  }

  finish(): { values: string[]; places: string } {
    return { values: this.#values, places: toBase64(new (placesFor(this.#values))(this.#places)) };
  }
}

const byCodedField = <Value>(make: (field: CodedField) => Value): Record<CodedField, Value> =>
  Object.fromEntries(CODED_FIELDS.map((field) => [field, make(field)])) as Record<CodedField, Value>;

export function packTasks(tasks: readonly TaskRecord[]): PackedTasks {
  const text = (): string[] => new Array(tasks.length).fill("");
  const [id, title, url, description] = [text(), text(), text(), text()];
  const coders = byCodedField(() => new Coder(tasks.length));
  const times = new Float64Array(tasks.length * 3);
  // One pass, because fetching a task from memory takes longer than reading its fields.
  tasks.forEach((task, index) => {
    id[index] = task.id;
    title[index] = task.title;
    url[index] = task.url ?? "";
    description[index] = task.description ?? "";
    coders.status.set(index, task.status);
    coders.state.set(index, task.state);
    coders.assignee.set(index, task.assignee);
    coders.priority.set(index, task.priority);
    coders.type.set(index, task.type);
    coders.due.set(index, task.due);
    coders.labels.set(index, task.labels && JSON.stringify(task.labels));
    times[index * 3] = task.created ?? Number.NaN;
    times[index * 3 + 1] = task.updated ?? Number.NaN;
    times[index * 3 + 2] = task.finished ?? Number.NaN;
  });
  return {
    id: join(id),
    title: join(title),
    url: join(url),
    description: join(description),
    coded: byCodedField((field) => coders[field].finish()),
    times: toBase64(times),
  };
}

/**
 * The tasks in `fetch_task_records`' artifacts, packed or not. A field that a packed task lacks comes
 * back as `undefined`, since objects of one shape are quicker to read.
 */
export function unpackTasks(found: Fetched): TaskRecord[] {
  const tasks: TaskRecord[] = [];
  forEachTask(found, (task) => tasks.push(task));
  return tasks;
}

/** The same tasks one at a time, which is quicker when they needn't be kept. */
export function forEachTask({ tasks, packed }: Fetched, visit: (task: TaskRecord) => void): void {
  if (!packed) {
    for (const task of tasks) visit(task);
    return;
  }
  const { coded, times } = packed;
  const [id, title, url, description] = [
    walk(packed.id),
    walk(packed.title),
    walk(packed.url),
    walk(packed.description),
  ];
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
  for (let index = 0; index < floats.length / 3; index++) {
    const names = labels(index);
    visit({
      id: id(),
      title: title(),
      status: status(index) as string,
      state: state(index) as State,
      assignee: assignee(index),
      priority: priority(index),
      type: type(index),
      labels: names === undefined ? undefined : JSON.parse(names),
      url: url() || undefined,
      created: time(index * 3),
      updated: time(index * 3 + 1),
      finished: time(index * 3 + 2),
      due: due(index),
      description: description() || undefined,
    });
  }
}
