import { statSync } from "node:fs";
import { policyPath } from "../catalog/files.js";
import { messageOf } from "../core/errors.js";
import { parseOrThrow } from "../core/schema.js";
import type { Environment } from "../engine/environment.js";
import { type RolloutSetting, rolloutsSchema } from "./rollout-settings.js";

const REREAD_MS = 1000;

export type RolloutSettings = ReadonlyMap<string, RolloutSetting>;

/** Gives a function for the configured rollouts: those of index/policy.yaml as it is now, and over them `given`. */
export function rolloutSource(
  { projectDir, logger }: Environment,
  given: unknown = {},
): () => Promise<RolloutSettings> {
  const fixed = Object.entries(parseOrThrow(rolloutsSchema, given, "invalid_option", "Invalid `rollouts`"));
  const path = projectDir && policyPath(projectDir);
  let last: { settings: RolloutSettings; stamp: string; until: number } | undefined;

  return async () => {
    if (last && performance.now() < last.until) return last.settings;
    const stats = path ? statSync(path, { throwIfNoEntry: false }) : undefined;
    const stamp = `${stats?.mtimeMs} ${stats?.size}`;
    let settings = last?.settings ?? new Map();
    try {
      if (stamp !== last?.stamp) settings = new Map([...(path && stats ? await readFile(path) : []), ...fixed]);
    } catch (error) {
      // A slip in an edit must not stop a running service from starting runs.
      if (!last) throw error;
      logger.error(`The rollouts stay as they were. ${messageOf(error)}`);
    }
    last = { settings, stamp, until: performance.now() + REREAD_MS };
    return settings;
  };
}

async function readFile(path: string): Promise<[string, RolloutSetting][]> {
  const { YamlFile } = await import("../config/yaml-file.js");
  return Object.entries(new YamlFile(path).check(rolloutsSchema.nullish(), { at: ["rollouts"] }) ?? {});
}
