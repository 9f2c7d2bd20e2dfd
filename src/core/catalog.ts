import type { Diagnostic } from "./diagnostic.js";
import type { LoadedSkill } from "./load-skill.js";

/** What is known of a skill without loading its code. */
export interface CatalogEntry {
  name: string;
  /** A "draft" has only its metadata so far: its triggers can be tested, but it cannot run. */
  kind: "class" | "instructions" | "draft";
  version: string;
  description: string;
  category?: string;
  triggers: readonly string[];
  examples: readonly string[];
  notFor: readonly string[];
  dependencies: readonly string[];
  /** Only a person may choose it: the router and agents leave it out. */
  manual?: boolean;
  /** The skill's folder, for one that was found on disk. */
  dir?: string;
  /** Whether it comes with the package, not from the project. */
  bundled?: boolean;
}

/** A profile of index/policy.yaml, with its patterns expanded into the names of enabled skills. */
export interface Profile {
  required: readonly string[];
  /** Every skill that the profile may use. It includes the required ones, and no prohibited one. */
  allowed: readonly string[];
  prohibited: readonly string[];
}

export interface Catalog {
  /** The versions of a skill, oldest first. Empty for an unknown skill. A broken one throws, here and in `load`. */
  versions(name: string): Promise<readonly string[]>;
  /** Loads one version's code, by default the newest, and no other skill's. */
  load(name: string, version?: string): Promise<LoadedSkill | undefined>;
  /** The newest version of each enabled skill, or of those that `profile` allows. */
  entries(profile?: string): Promise<readonly CatalogEntry[]>;
  /** Throws `unknown_profile` for a name that the policy doesn't have. */
  profile(name: string): Promise<Profile>;
  /** Why a skill is missing from `entries`, and whether the index is stale. */
  problems(): Promise<readonly Diagnostic[]>;
}
