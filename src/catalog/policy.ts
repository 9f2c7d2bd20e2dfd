import { z } from "zod";
import { YamlFile } from "../config/yaml-file.js";
import type { CatalogEntry, Profile } from "../core/catalog.js";
import type { Diagnostic } from "../core/diagnostic.js";
import { listChoices, SkillError } from "../core/errors.js";

/** One item may stand for a list of one, and a key with nothing under it for an empty list. */
const list = z.preprocess((value) => [value ?? []].flat(), z.array(z.string().trim().min(1)));
const byName = <Shape extends z.core.$ZodShape>(shape: Shape) =>
  z.preprocess(
    (value) => value ?? {},
    z.record(
      z.string(),
      z.preprocess((value) => value ?? {}, z.strictObject(shape).partial()),
    ),
  );

const schema = z
  .strictObject({
    skills: byName({ triggers: list, examples: list, model_examples: list, not_for: list }),
    disabled: list,
    profiles: byName({ required: list, allowed: list, prohibited: list }),
    // Whoever chooses versions checks this part, so that a mistake in it stops no other skill.
    rollouts: z.unknown(),
  })
  .partial();

type Settings = z.output<typeof schema>;

/** index/policy.yaml: what a project adds to its skills, and which of them may be used. */
export class Policy {
  readonly #file: YamlFile;
  readonly #settings: Settings;
  readonly #disabled: Set<string>;

  constructor(path: string) {
    this.#file = new YamlFile(path);
    this.#settings = this.#file.check(schema);
    this.#disabled = new Set(this.#settings.disabled);
  }

  disables(name: string): boolean {
    return this.#disabled.has(name);
  }

  apply(entries: readonly CatalogEntry[]): CatalogEntry[] {
    const additions = new Map(Object.entries(this.#settings.skills ?? {}));
    return entries
      .filter(({ name }) => !this.disables(name))
      .map((entry) => {
        const { triggers = [], examples = [], model_examples = [], not_for = [] } = additions.get(entry.name) ?? {};
        return {
          ...entry,
          triggers: [...entry.triggers, ...triggers],
          examples: [...entry.examples, ...examples, ...model_examples],
          notFor: [...entry.notFor, ...not_for],
        };
      });
  }

  profile(name: string, enabled: readonly CatalogEntry[]): Profile {
    const profiles = new Map(Object.entries(this.#settings.profiles ?? {}));
    const profile = profiles.get(name);
    if (!profile) {
      const choices = listChoices([...profiles.keys()]);
      throw new SkillError("unknown_profile", `index/policy.yaml has no profile "${name}". Profiles: ${choices}.`);
    }
    const expand = (patterns: string[] = []): string[] => {
      const tests = patterns.map(matcherOf);
      return enabled.filter((entry) => tests.some((test) => test(entry))).map((entry) => entry.name);
    };
    const prohibited = expand(profile.prohibited);
    const barred = new Set(prohibited);
    for (const [index, pattern] of (profile.required ?? []).entries()) {
      const matches = expand([pattern]);
      const problem =
        matches.length === 0 ? "no enabled skill" : matches.some((each) => barred.has(each)) && "prohibited too";
      if (problem) throw this.#file.error(["profiles", name, "required", index], `"${pattern}" is ${problem}.`);
    }
    const allowed = expand([...(profile.required ?? []), ...(profile.allowed ?? ["*"])]);
    return { required: expand(profile.required), allowed: allowed.filter((each) => !barred.has(each)), prohibited };
  }

  /** Names that match no skill. A misspelt one under `prohibited` or `disabled` would bar nothing. */
  problems(all: readonly CatalogEntry[]): Diagnostic[] {
    const { skills = {}, disabled = [], profiles = {} } = this.#settings;
    const names = new Set(all.map((entry) => entry.name));
    const unknown: [PropertyKey[], string][] = [];
    for (const name of Object.keys(skills)) if (!names.has(name)) unknown.push([["skills", name], name]);
    for (const [index, name] of disabled.entries()) if (!names.has(name)) unknown.push([["disabled", index], name]);
    for (const [profile, lists] of Object.entries(profiles)) {
      for (const [key, patterns] of Object.entries(lists)) {
        for (const [index, pattern] of patterns.entries()) {
          if (!all.some(matcherOf(pattern))) unknown.push([["profiles", profile, key, index], pattern]);
        }
      }
    }
    return unknown.map(([at, name]) => {
      const { code, message } = this.#file.error(at, `"${name}" matches no skill.`);
      return { level: "error", code, path: this.#file.path, message };
    });
  }
}

/** A name in which `*` is any text, or `category:` and such a name. */
function matcherOf(pattern: string): (entry: CatalogEntry) => boolean {
  const [, byCategory, glob = ""] = /^(category:)?(.*)$/s.exec(pattern) ?? [];
  const expression = new RegExp(`^${glob.replace(/[^\w*]/g, "\\$&").replace(/\*+/g, ".*")}$`);
  return (entry) => expression.test((byCategory ? entry.category : entry.name) ?? "");
}
