import type { LoadedSkill } from "./load-skill.js";

/** What is known of a skill without loading its code. */
export interface CatalogEntry {
  name: string;
  kind: "class" | "instructions";
  version: string;
  description: string;
  category?: string;
  triggers: readonly string[];
  examples: readonly string[];
  notFor: readonly string[];
  dependencies: readonly string[];
  /** The skill's folder, for one that was found on disk. */
  dir?: string;
}

export interface Catalog {
  /** The versions of a skill, oldest first. Empty for an unknown skill. */
  versions(name: string): Promise<readonly string[]>;
  /** Loads one version's code, by default the newest, and no other skill's. */
  load(name: string, version?: string): Promise<LoadedSkill | undefined>;
  /** The newest version of each enabled skill, or of those that `profile` allows. */
  entries(profile?: string): Promise<readonly CatalogEntry[]>;
}
