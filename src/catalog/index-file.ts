import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { CatalogEntry } from "../core/catalog.js";
import type { JsonSchema } from "../core/schema.js";
import { indexPath } from "./files.js";

const HEADER = "# Written by `skillwright sync`. Edit the skills or index/policy.yaml, not this file.";
const LINE = /^( *)(?:- (.+)|("(?:[^"\\]|\\.)*"|[\w.-]+):(?: (.+))?)$/;

/** One version of a skill, as the index keeps it. */
export interface IndexRecord {
  name: string;
  kind: CatalogEntry["kind"];
  version: string;
  category: string | null;
  description: string;
  triggers: readonly string[];
  not_for: readonly string[];
  examples: readonly string[];
  dependencies: readonly string[];
  /** The classes further down, so that one with no folder can be found through this skill. */
  indirect_dependencies?: readonly string[];
  output_schema: JsonSchema | null;
  manual?: boolean;
  export_of?: string;
  source: string;
  fingerprint?: string;
}

/** Covers the record as well as its sources, so that a record edited by hand or by a merge is stale too. */
export function fingerprintOf({ fingerprint: _, name, ...record }: IndexRecord, sources: readonly string[]): string {
  const hash = createHash("sha256").update(JSON.stringify([name, record]));
  for (const text of sources) hash.update(text);
  return hash.digest("hex").slice(0, 16);
}

/**
 * YAML with one JSON value a line. Any YAML parser reads it, and `readIndex` reads thousands of skills
 * in the time that a general parser takes for a few dozen.
 */
export function formatIndex(current: readonly IndexRecord[], others: readonly IndexRecord[]): string {
  const lines = [HEADER, current.length > 0 ? "skills_index:" : "skills_index: {}"];
  const add = (key: string, fields: object): void => {
    lines.push(`  ${/^(?!(?:true|false|null|y|n|yes|no|on|off)$)[a-z][\w.-]*$/i.test(key) ? key : json(key)}:`);
    for (const [field, value] of Object.entries(fields)) {
      if (Array.isArray(value) && value.length > 0) {
        lines.push(`    ${field}:`, ...value.map((item) => `      - ${json(item)}`));
      } else if (value !== undefined) lines.push(`    ${field}: ${json(value)}`);
    }
  };
  for (const { name, ...fields } of current) add(name, fields);
  if (others.length > 0)
    lines.push("# Older versions, and skills that another of the same name hides.", "other_sources:");
  for (const record of others) add(record.source, record);
  return `${lines.join("\n")}\n`;
}

/** JSON leaves a few characters bare that YAML doesn't allow, or takes for line breaks. */
function json(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

/** The records by source. The index is only a copy of what the skills say, so whatever is unreadable is just absent. */
export function readIndex(base: string): Map<string, IndexRecord> {
  const records: Record<string, unknown>[] = [];
  let list: unknown[] = [];
  try {
    for (const line of readFileSync(indexPath(base), "utf8").split(/\r?\n/)) {
      const [, indent, item, key = "", value] = LINE.exec(line) ?? [];
      const record = records.at(-1);
      if (item) list.push(JSON.parse(item));
      else if (indent === "  ") records.push({ name: key.startsWith('"') ? JSON.parse(key) : key });
      else if (indent && record) {
        list = [];
        record[key] = value ? JSON.parse(value) : list;
      }
    }
  } catch {
    // The records so far are still checked against their fingerprints.
  }
  return new Map((records as unknown as IndexRecord[]).map((record) => [record.source, record]));
}
