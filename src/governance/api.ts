import type { Environment, StartPolicy } from "../engine/environment.js";
import type { Runner } from "../engine/runner.js";
import type { Chore } from "../engine/worker.js";

/** Added to `createRuntime`'s options. */
export type GovernanceOptions = object;

/** Added to the runtime. */
export type GovernanceApi = object;

export function governanceApi(_open: () => Promise<Runner>, _options: GovernanceOptions): GovernanceApi {
  return {};
}

export function startPolicy(_env: Environment, _options: GovernanceOptions): StartPolicy {
  return { chooseVersion: async (_name, versions) => versions.at(-1) ?? "", lessonsFor: async () => [] };
}

export async function governanceChores(_runner: Runner): Promise<Chore[]> {
  return [];
}
