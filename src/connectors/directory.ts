import { z } from "zod";
import { configPath } from "../config/path.js";
import { plainWords, YamlFile } from "../config/yaml-file.js";
import type { Services } from "../core/context.js";
import { listChoices, SkillError } from "../core/errors.js";
import { describeIssues } from "../core/schema.js";

/** Where named channels and sources are looked for. */
export interface Place {
  projectDir?: string;
  services?: Services;
}

/** The named channels or sources: those of `services`, then those of their file in index/. */
export class Directory {
  readonly #kind: string;
  readonly #key: string;
  readonly #given: Record<string, unknown>;
  readonly #projectDir: string | undefined;
  #read: { file: YamlFile; names: string[] } | undefined;

  constructor(kind: "channel" | "source", { projectDir, services }: Place) {
    this.#kind = kind;
    this.#key = `${kind}s`;
    this.#given = services?.[this.#key] ?? {};
    this.#projectDir = projectDir;
  }

  names(): string[] {
    return [...new Set([...Object.keys(this.#given), ...(this.#inFile()?.names ?? [])])];
  }

  /** The user's own object of this name, which is told from settings by having `method`. */
  own<T>(name: string, method: keyof T): T | undefined {
    const given = Object.hasOwn(this.#given, name) ? (this.#given[name] as T | undefined) : undefined;
    return typeof given?.[method] === "function" ? given : undefined;
  }

  /** Only this entry is checked, so another's missing variable doesn't stop it. */
  settings<T>(name: string, schema: z.ZodType<T>): T {
    const key = this.#key;
    if (Object.hasOwn(this.#given, name)) {
      const parsed = schema.safeParse(this.#given[name], { error: plainWords });
      if (parsed.success) return parsed.data;
      throw new SkillError("invalid_config", `services.${key}.${name}: ${describeIssues(parsed.error)}`);
    }
    const { file, names } = this.#inFile() ?? {};
    if (file && names?.includes(name)) return file.check(schema, { at: [key, name], env: process.env });
    const problem = `There is no ${this.#kind} named "${name}" in ${file ? `index/${key}.yaml` : `services.${key}`}`;
    const heading = key.replace(/^./, (letter) => letter.toUpperCase());
    throw new SkillError(`unknown_${this.#kind}`, `${problem}. ${heading}: ${listChoices(this.names())}.`);
  }

  #inFile(): { file: YamlFile; names: string[] } | undefined {
    if (this.#projectDir && !this.#read) {
      const file = new YamlFile(configPath(this.#projectDir, this.#key));
      const entries = file.check(z.strictObject({ [this.#key]: z.record(z.string(), z.unknown()).nullish() }));
      this.#read = { file, names: Object.keys(entries[this.#key] ?? {}) };
    }
    return this.#read;
  }
}
