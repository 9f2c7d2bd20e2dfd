import { join } from "node:path";
import { SkillError } from "../core/errors.js";
import { literally } from "../core/pattern.js";
import { type Folder, findFolders, homeFolders } from "./folders.js";
import { byVersion } from "./listed.js";
import { type OpenedSource, openSource } from "./open-source.js";
import { SourceTexts } from "./source-text.js";
import type { Survey } from "./survey.js";

/** The skills under one folder: a project's, or those that come with the package. */
export class Shelf {
  readonly base: string;
  readonly bundled: boolean;
  readonly #opened = new Map<string, Promise<OpenedSource>>();
  readonly #texts = new SourceTexts();
  #folders: Folder[] | undefined;
  #survey: Promise<Survey> | undefined;

  constructor(base: string, bundled = false) {
    this.base = base;
    this.bundled = bundled;
  }

  folders(): Folder[] {
    this.#folders ??= findFolders(this.base);
    return this.#folders;
  }

  open(source: string): Promise<OpenedSource> {
    const opening = this.#opened.get(source) ?? openSource(this.base, source);
    this.#opened.set(source, opening);
    return opening;
  }

  /** The index, with whatever is stale in it read again from the skills. Nothing is written. */
  survey({ afresh = false } = {}): Promise<Survey> {
    this.#survey ??= Promise.all([import("./survey.js"), import("./index-file.js")]).then(
      ([{ surveyShelf }, { readIndex }]) => surveyShelf(this, afresh ? new Map() : readIndex(this.base)),
    );
    return this.#survey;
  }

  /** A skill's versions, found without the index: in the folder of its name, or else in a file that declares it. */
  async find(name: string): Promise<OpenedSource[] | undefined> {
    for (const folder of homeFolders(this.base, name)) {
      const versions = await this.#versionsIn(folder);
      if (versions[0]?.entry.name === name) return versions;
    }
    const declaration = new RegExp(
      `\\bname\\b[^\\n=:]{0,3}(: *\\w+ *)?[=:]\\s*["'\`]?${literally(name)}(?![\\w.-])`,
      "i",
    );
    for (const folder of this.folders()) {
      const texts = folder.sources.flatMap((source) => this.#texts.of(join(this.base, source)));
      if (!texts.some((text) => declaration.test(text))) continue;
      const versions = await this.#versionsIn(folder).catch((error) => {
        // A file that only imports the declaration is some other skill, whose faults are its own.
        if (declaration.test(texts[0] ?? "")) throw error;
      });
      if (versions?.[0]?.entry.name === name) return versions;
    }
    return undefined;
  }

  /** For a name that code computes, which only the index knows. */
  async findInIndex(name: string): Promise<OpenedSource[] | undefined> {
    const record = (await this.survey()).current.find((each) => each.name === name);
    const folder = record && this.folders().find(({ sources }) => sources.includes(record.source));
    return folder && this.#versionsIn(folder);
  }

  /** Oldest first. The files of one folder must be different versions of one skill. */
  inVersionOrder<T>(folder: Folder, items: T[], labelOf: (item: T) => { name: string; version: string }): T[] {
    const labels = items.map(labelOf);
    if (
      labels.some(({ name }) => name !== labels[0]?.name) ||
      new Set(labels.map((each) => each.version)).size < items.length
    ) {
      const found = labels.map(({ name, version }, index) => `${folder.sources[index]} is ${name} ${version}`);
      throw new SkillError("invalid_skill", `A folder holds one skill, each version once, but ${found.join(" and ")}.`);
    }
    return items.toSorted((a, b) => byVersion(labelOf(a).version, labelOf(b).version));
  }

  async #versionsIn(folder: Folder): Promise<OpenedSource[]> {
    const opened = await Promise.all(folder.sources.map((source) => this.open(source)));
    return this.inVersionOrder(folder, opened, ({ entry }) => entry);
  }
}
