import type { StepContext } from "../../core/context.js";

/** Somebody who holds a task. `name` is what the task's record shows; `aliases` are their account id, address and so on. */
export interface Assignee {
  name: string;
  aliases?: readonly (string | null | undefined)[];
}

export interface FetchRequest {
  /** Whether finished tasks may be left out. */
  openOnly: boolean;
  /** Whether descriptions are wanted. */
  descriptions: boolean;
  signal: AbortSignal;
}

/** A live source of tasks. Your own goes in `services.sources`. */
export interface TaskSource {
  /** Every task, in any shape that `tasksFromJson` reads. Throw rather than give a part of them. */
  fetch(request: FetchRequest): readonly object[] | Promise<readonly object[]>;
  /** Throw a SkillError with the code `source_refused` when only this task or person is at fault. */
  assign?(id: string, person: string, signal: AbortSignal): void | Promise<void>;
  /** Who holds the task now, read from the tracker itself. It goes with `assign`. */
  assignees?(id: string, signal: AbortSignal): readonly Assignee[] | Promise<readonly Assignee[]>;
  /** Throws unless the source can be read. It must change nothing. */
  check?(signal: AbortSignal): void | Promise<void>;
}

export interface OpenSource {
  name: string;
  type: string;
  secrets: readonly string[];
  source: TaskSource;
}

export function isKnownAs({ name, aliases = [] }: Assignee, person: string): boolean {
  const plain = (text: string): string => text.normalize().trim().toLowerCase();
  return [name, ...aliases].some((each) => each && plain(each) === plain(person));
}

/** The part of a step's argument that sources use. */
export type SourceStep = Pick<StepContext, "services" | "signal" | "run" | "markSecret">;

const PREFIX = "live:";

/** Whether a skill's `source` input names a live source, as "live:support" does, and not a file. */
export const isLiveSource = (source: unknown): source is `live:${string}` =>
  typeof source === "string" && source.startsWith(PREFIX);

/** Takes "live:support" or "support". */
export async function openSource({ run, services, markSecret }: SourceStep, source: string): Promise<OpenSource> {
  const { SourceDirectory } = await import("./open.js");
  const name = isLiveSource(source) ? source.slice(PREFIX.length).trim() : source;
  const opened = new SourceDirectory({ projectDir: run.projectDir, services }).open(name);
  for (const secret of opened.secrets) markSecret(secret);
  return opened;
}
