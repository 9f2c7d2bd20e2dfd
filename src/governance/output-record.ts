import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { replaceFile } from "../catalog/files.js";
import { messageOf, SkillError } from "../core/errors.js";
import type { LoadedSkill } from "../core/load-skill.js";
import { digest } from "../experience/fingerprint.js";

/** index/outputs.json: the hash of each version's output schema when `lint` first saw it. */
export class OutputRecord {
  readonly #path: string;
  readonly #hashes: Map<string, string>;
  #changed = false;

  constructor(projectDir: string) {
    this.#path = join(projectDir, "index", "outputs.json");
    try {
      const text = existsSync(this.#path) ? new TextDecoder().decode(readFileSync(this.#path)) : "{}";
      this.#hashes = new Map(Object.entries(z.record(z.string(), z.string()).parse(JSON.parse(text))));
    } catch (error) {
      const problem = error instanceof z.ZodError ? "it must map versions to hashes" : messageOf(error);
      throw new SkillError("invalid_config", `${this.#path} cannot be read: ${problem}. Restore it, or delete it.`);
    }
  }

  /** Whether this version had another output schema before. A version that is new, or accepted, is recorded. */
  differs({ name, version, definition }: LoadedSkill, accept = false): boolean {
    const key = `${name}@${version}`;
    const known = this.#hashes.get(key);
    const hash = definition.output ? hashOf(definition.output) : "none";
    if (known === hash || (known === undefined && !definition.output)) return false;
    if (known !== undefined && !accept) return true;
    this.#hashes.set(key, hash);
    this.#changed = true;
    return false;
  }

  save(): void {
    const sorted = [...this.#hashes].sort(([a], [b]) => (a < b ? -1 : 1));
    if (this.#changed) replaceFile(this.#path, `${JSON.stringify(Object.fromEntries(sorted), null, 2)}\n`);
  }
}

/** Descriptions, and the order of fields and choices, are no part of the contract. */
function hashOf(output: z.ZodType): string {
  const { $schema: _, ...schema } = z.toJSONSchema(output, { unrepresentable: "any", metadata: z.registry() });
  const text = JSON.stringify(schema, (key, value: unknown) => {
    if (Array.isArray(value)) return key === "required" || key === "enum" ? [...value].sort() : value;
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  return digest(text).slice(0, 16);
}
