import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Catalog, CatalogEntry, Profile } from "../core/catalog.js";
import type { Diagnostic } from "../core/diagnostic.js";
import { SkillError } from "../core/errors.js";
import type { LoadedSkill } from "../core/load-skill.js";
import { indexPath, policyPath } from "./files.js";
import { byVersion, descendantsOf } from "./listed.js";
import type { OpenedSource } from "./open-source.js";
import type { Policy } from "./policy.js";
import { Shelf } from "./shelf.js";

/** The compiled package, with skills/ and index/ in it as in any project. */
const BUNDLE_DIR = resolve(fileURLToPath(import.meta.url), "../../..");
const POLICY_RECHECK_MS = 1000;

/** The nearest folder at or above `from` that has skills/ or a package.json, or else `from`. */
export function findProjectDir(from: string): string {
  for (let dir = resolve(from); dir !== dirname(dir); dir = dirname(dir)) {
    if (existsSync(join(dir, "skills")) || existsSync(join(dir, "package.json"))) return dir;
  }
  return resolve(from);
}

/** Whether the project is this package, whose skills are the bundled ones. */
export function isThePackage(projectDir: string): boolean {
  return existsSync(projectDir) && [BUNDLE_DIR, dirname(BUNDLE_DIR)].includes(realpathSync(projectDir));
}

/** The project's skills, then the bundled ones. Nothing is read until it is needed. */
export async function projectCatalog(projectDir: string, own = new Shelf(projectDir)): Promise<Catalog> {
  return new ProjectCatalog(projectDir, [...(isThePackage(projectDir) ? [] : [own]), new Shelf(BUNDLE_DIR, true)]);
}

interface Rules {
  stamp: string;
  checkedAt: number;
  policy: Promise<Policy | undefined>;
  /** The entries by profile, kept so that callers can cache on them. */
  entries: Map<string | undefined, Promise<readonly CatalogEntry[]>>;
}

class ProjectCatalog implements Catalog {
  readonly #policyPath: string;
  readonly #shelves: readonly Shelf[];
  readonly #found = new Map<string, OpenedSource[]>();
  /** The classes that loaded skills depend on, which needn't have folders of their own. */
  readonly #children = new Map<string, LoadedSkill>();
  readonly #loaded = new Map<OpenedSource, LoadedSkill>();
  #rules: Rules | undefined;

  constructor(projectDir: string, shelves: readonly Shelf[]) {
    this.#policyPath = policyPath(projectDir);
    this.#shelves = shelves;
  }

  async versions(name: string): Promise<readonly string[]> {
    const sources = await this.#find(name);
    const versions = sources.length > 0 ? sources.map(({ entry }) => entry) : await this.#findChild(name);
    return versions.map(({ version }) => version);
  }

  async load(name: string, version?: string): Promise<LoadedSkill | undefined> {
    if ((await this.#currentRules(POLICY_RECHECK_MS).policy)?.disables(name)) {
      throw new SkillError("skill_disabled", `${name} is listed under \`disabled\` in index/policy.yaml.`);
    }
    const child = this.#found.has(name) ? undefined : this.#children.get(`${name}@${version}`);
    if (child) return child;
    const isWanted = (each: { version: string }): boolean => version === undefined || each.version === version;
    const sources = await this.#find(name);
    if (sources.length === 0) return (await this.#findChild(name)).findLast(isWanted);
    const source = sources.findLast(({ entry }) => isWanted(entry));
    return source && (this.#loaded.get(source) ?? this.#loadSource(source));
  }

  entries(profile?: string): Promise<readonly CatalogEntry[]> {
    const { policy, entries } = this.#currentRules();
    const known = entries.get(profile);
    if (known) return known;
    const select = async (): Promise<readonly CatalogEntry[]> => {
      if (profile === undefined) return (await policy)?.apply(await this.#all()) ?? this.#all();
      const allowed = new Set((await this.profile(profile)).allowed);
      return (await this.entries()).filter(({ name }) => allowed.has(name));
    };
    const selecting = select();
    entries.set(profile, selecting);
    selecting.catch(() => entries.delete(profile));
    return selecting;
  }

  async profile(name: string): Promise<Profile> {
    const policy = await this.#currentRules().policy;
    if (policy) return policy.profile(name, await this.entries());
    throw new SkillError("unknown_profile", `There is no profile "${name}", since there is no index/policy.yaml.`);
  }

  async problems(): Promise<readonly Diagnostic[]> {
    const problems: Diagnostic[] = [];
    for (const shelf of this.#shelves) {
      const { problems: own, stale } = await shelf.survey();
      problems.push(...own);
      if (stale === 0 || shelf.bundled) continue;
      const message = `index/skills.yaml is out of date for ${stale} of the skills, so they were read from their files. Run \`skillwright sync\`.`;
      problems.push({ level: "warning", code: "stale_index", path: indexPath(shelf.base), message });
    }
    return [...problems, ...((await this.#currentRules().policy)?.problems(await this.#all()) ?? [])];
  }

  async #all(): Promise<CatalogEntry[]> {
    const { entryFrom } = await import("./survey.js");
    const byName = new Map<string, { entry: CatalogEntry; exportOf?: string }>();
    for (const shelf of this.#shelves) {
      for (const record of (await shelf.survey()).current) {
        if (!byName.has(record.name))
          byName.set(record.name, { entry: entryFrom(record, shelf), exportOf: record.export_of });
      }
    }
    // An exported folder only calls the command line, so beside its class it would be a slower twin.
    return [...byName.values()]
      .filter(({ entry, exportOf }) => exportOf === undefined || exportOf === entry.name || !byName.has(exportOf))
      .map(({ entry }) => entry);
  }

  async #find(name: string): Promise<OpenedSource[]> {
    let versions = this.#found.get(name);
    if (versions || typeof name !== "string" || name.length > 256) return versions ?? [];
    for (const shelf of this.#shelves) versions ??= await shelf.find(name);
    for (const shelf of this.#shelves) versions ??= await shelf.findInIndex(name);
    if (versions) this.#found.set(name, versions);
    return versions ?? [];
  }

  /** The versions of a class that has no folder, oldest first, from the enabled skills that depend on it. */
  async #findChild(name: string): Promise<LoadedSkill[]> {
    const policy = await this.#currentRules(POLICY_RECHECK_MS).policy;
    const versions = new Map<string, LoadedSkill>();
    for (const shelf of this.#shelves) {
      const { current, others } = await shelf.survey();
      for (const parent of [...current, ...others]) {
        const needsIt = parent.dependencies.includes(name) || parent.indirect_dependencies?.includes(name);
        if (!needsIt || policy?.disables(parent.name)) continue;
        for (const child of descendantsOf(await (await shelf.open(parent.source)).load())) {
          if (child.name === name && !versions.has(child.version)) versions.set(child.version, child);
        }
      }
    }
    return [...versions.values()].sort((a, b) => byVersion(a.version, b.version));
  }

  async #loadSource(source: OpenedSource): Promise<LoadedSkill> {
    const skill = await source.load();
    for (const child of descendantsOf(skill)) {
      const key = `${child.name}@${child.version}`;
      if (!this.#children.has(key)) this.#children.set(key, child);
    }
    this.#loaded.set(source, skill);
    return skill;
  }

  /** The policy is read again when its file changes, so a skill can be disabled without a restart. */
  #currentRules(maxAgeMs = 0): Rules {
    const now = performance.now();
    if (this.#rules && now - this.#rules.checkedAt < maxAgeMs) return this.#rules;
    const stats = statSync(this.#policyPath, { throwIfNoEntry: false });
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
    if (this.#rules?.stamp !== stamp) {
      const policy = Promise.resolve(stats && import("./policy.js").then(({ Policy }) => new Policy(this.#policyPath)));
      this.#rules = { stamp, checkedAt: now, policy, entries: new Map() };
    }
    this.#rules.checkedAt = now;
    return this.#rules;
  }
}
