import { join, posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { CatalogEntry } from "../core/catalog.js";
import type { Diagnostic } from "../core/diagnostic.js";
import { messageOf } from "../core/errors.js";
import { toJsonSchema } from "../core/schema.js";
import { type Folder, homePaths } from "./folders.js";
import { fingerprintOf, type IndexRecord } from "./index-file.js";
import { byVersion, descendantsOf } from "./listed.js";
import { mapLimited } from "./map-limited.js";
import type { OpenedSource } from "./open-source.js";
import type { Shelf } from "./shelf.js";
import { SourceTexts } from "./source-text.js";

const CONCURRENT_IMPORTS = 32;

/** All that a shelf holds now. */
export interface Survey {
  /** The newest version of each skill, by name. */
  current: IndexRecord[];
  /** Older versions, and skills that another of the same name hides. */
  others: IndexRecord[];
  problems: Diagnostic[];
  /** Where SKILL.md folders that had to be opened break their format. */
  warnings: Diagnostic[];
  /** How many sources the index lacked, had wrong or had in excess. */
  stale: number;
}

/** Takes from `index` each record that still fits its source, and opens only the other sources. */
export async function surveyShelf(shelf: Shelf, index: ReadonlyMap<string, IndexRecord>): Promise<Survey> {
  const texts = new SourceTexts();
  const survey: Survey = { current: [], others: [], problems: [], warnings: [], stale: 0 };
  const unused = new Set(index.keys());

  const recordFor = async (source: string): Promise<IndexRecord> => {
    const sources = texts.of(join(shelf.base, source));
    const indexed = index.get(source);
    unused.delete(source);
    if (indexed && indexed.fingerprint === fingerprintOf(indexed, sources)) return indexed;
    // An import can be wholly synchronous, and a thousand in a row would hold up leases and requests for seconds.
    await setImmediate();
    const opened = await shelf.open(source);
    const record = await recordOf(opened, source);
    survey.stale++;
    survey.warnings.push(...(opened.warnings ?? []));
    return { ...record, fingerprint: fingerprintOf(record, sources) };
  };
  const recordsIn = async (folder: Folder): Promise<IndexRecord[] | Diagnostic> => {
    try {
      return shelf.inVersionOrder(folder, await Promise.all(folder.sources.map(recordFor)), (record) => record);
    } catch (error) {
      return { level: "error", code: "invalid_skill", path: folder.dir, message: messageOf(error) };
    }
  };

  const byName = new Map<string, IndexRecord[]>();
  for (const found of await mapLimited(shelf.folders(), CONCURRENT_IMPORTS, recordsIn)) {
    if (!Array.isArray(found)) {
      survey.problems.push(found);
      continue;
    }
    const newest = found.at(-1) as IndexRecord;
    survey.others.push(...found.slice(0, -1));
    byName.set(newest.name, [...(byName.get(newest.name) ?? []), newest]);
  }
  for (const name of [...byName.keys()].sort()) {
    const rivals = byName.get(name) ?? [];
    const winner = rivals.find(({ source }) => homePaths(name).includes(posix.dirname(source))) ?? rivals[0];
    survey.current.push(winner as IndexRecord);
    for (const loser of rivals.filter((rival) => rival !== winner)) {
      survey.others.push(loser);
      if (loser.export_of !== name) survey.problems.push(hidden(shelf, loser, winner as IndexRecord));
    }
  }
  survey.stale += unused.size;
  return survey;
}

function hidden({ base }: Shelf, loser: IndexRecord, winner: IndexRecord): Diagnostic {
  const advice =
    byVersion(loser.version, winner.version) === 0 ? "Rename one." : "Versions go in one folder, as skill.v1.ts.";
  const message = `${loser.source} is not used, because ${winner.source} is also named ${winner.name}. ${advice}`;
  return { level: "warning", code: "duplicate_skill", path: join(base, loser.source), message };
}

async function recordOf({ entry, exportOf, load }: OpenedSource, source: string): Promise<IndexRecord> {
  const skill = entry.kind === "class" ? await load() : undefined;
  const output = skill?.definition.output;
  const descendants = skill ? descendantsOf(skill).map(({ name }) => name) : [];
  const indirect = descendants.filter((name) => !entry.dependencies.includes(name));
  return {
    name: entry.name,
    kind: entry.kind,
    version: entry.version,
    category: entry.category ?? null,
    description: entry.description,
    triggers: entry.triggers,
    not_for: entry.notFor,
    examples: entry.examples,
    dependencies: entry.dependencies,
    indirect_dependencies: indirect.length > 0 ? indirect : undefined,
    output_schema: output ? toJsonSchema(output, "output") : null,
    manual: entry.manual,
    export_of: exportOf,
    source,
  };
}

export function entryFrom(record: IndexRecord, { base, bundled }: Shelf): CatalogEntry {
  const { name, kind, version, description, category, triggers, examples, not_for, dependencies, manual } = record;
  const dir = join(base, record.source, "..");
  const lists = { triggers, examples, notFor: not_for, dependencies };
  return { name, kind, version, description, category: category ?? undefined, ...lists, manual, dir, bundled };
}
