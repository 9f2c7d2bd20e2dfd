import { statSync } from "node:fs";
import { z } from "zod";
import { configPath } from "../config/path.js";
import { messageOf, SkillError } from "../core/errors.js";
import { parseOrThrow } from "../core/schema.js";
import { StoredValue } from "../core/values.js";
import type { ScheduleState } from "../store/schedule-states.js";
import { definitionSchema, nameSchema, notifySchema, timezoneSchema } from "./definition.js";
import type { Schedule, ScheduleDefinition, ScheduleSettings } from "./types.js";

/** A schedule's definition, or why it has none. */
export interface Entry extends Pick<Schedule, "source" | "definition" | "problem"> {
  /** As much of `notify` as a broken entry still shows. */
  notify?: readonly string[];
  /** Puts the file and line of a key before a problem with it. */
  locate?(key: keyof ScheduleDefinition, problem: string): string;
}

const fileSchema = z.strictObject({
  timezone: timezoneSchema.optional(),
  notify: notifySchema.optional(),
  schedules: z.record(z.string(), z.unknown()).nullish(),
});

export function checkSettings(name: string, settings: unknown): ScheduleDefinition {
  parseOrThrow(nameSchema, name, "invalid_config", `The schedule "${name}"`);
  return parseOrThrow(definitionSchema(), settings, "invalid_config", `The schedule ${name}`);
}

/** The schedules that this process has, from its code and from index/schedules.yaml. */
export class DeclaredSchedules {
  entries: ReadonlyMap<string, Entry>;
  /** Set while the file as a whole is broken. `entries` then holds what it last gave. */
  error: SkillError | undefined;
  readonly #inCode: [string, Entry][];
  readonly #projectDir: string | undefined;
  #stamp: string | undefined;

  constructor(projectDir: string | undefined, given: Record<string, ScheduleSettings> = {}) {
    this.#projectDir = projectDir;
    this.#inCode = Object.entries(given).map(([name, settings]) => [
      name,
      { source: "code", definition: checkSettings(name, settings) },
    ]);
    this.entries = new Map(this.#inCode);
  }

  /** Reads the file again if it has changed, which replaces `entries`. */
  async refresh(): Promise<void> {
    const path = this.#projectDir && configPath(this.#projectDir, "schedules");
    const stamp = path && stampOf(path);
    if (stamp === this.#stamp) return;
    try {
      this.entries = new Map([...(path && stamp ? await readEntries(path) : []), ...this.#inCode]);
      this.error = undefined;
    } catch (error) {
      if (!(error instanceof SkillError)) throw error;
      this.error = error;
    }
    this.#stamp = stamp;
  }

  /** A declared schedule comes before a stored one of the same name. */
  find(name: string, state: ScheduleState | undefined): Entry | undefined {
    if (this.entries.has(name) || !state?.definition) return this.entries.get(name);
    return { source: "store", definition: new StoredValue(state.definition).read() };
  }
}

function stampOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  } catch (error) {
    // Reading it will say what is wrong.
    return messageOf(error);
  }
}

async function readEntries(path: string): Promise<[string, Entry][]> {
  const file = new (await import("../config/yaml-file.js")).YamlFile(path);
  const { schedules, ...shared } = file.check(fileSchema);
  const schema = definitionSchema(shared);
  return Object.entries(schedules ?? {}).map(([name, given]) => {
    const at = ["schedules", name];
    try {
      const [badName] = nameSchema.safeParse(name).error?.issues ?? [];
      if (badName) throw file.error(at, badName.message);
      const locate: Entry["locate"] = (key, problem) => file.error([...at, key], problem).message;
      return [name, { source: "file", definition: file.check(schema, { at }), locate }];
    } catch (error) {
      const notify = z.object({ notify: notifySchema }).safeParse(given).data?.notify ?? shared.notify;
      return [name, { source: "file", problem: messageOf(error), notify }];
    }
  });
}
