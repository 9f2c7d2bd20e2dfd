import type { Catalog } from "../core/catalog.js";
import type { Services } from "../core/context.js";
import type { RunListener } from "../core/events.js";
import type { LoadedSkill } from "../core/load-skill.js";
import type { Logger } from "../core/logger.js";
import type { Model } from "../core/model.js";
import type { AppliedLesson } from "../core/records.js";
import type { Secrets } from "../core/secrets.js";
import type { Store } from "../core/store.js";
import type { Clock } from "../core/time.js";
import type { Database } from "../store/database.js";

/** The choices that are made once, when a run starts. */
export interface StartPolicy {
  /** Asked only when there are several versions and the caller pinned none. */
  chooseVersion(name: string, versions: readonly string[], stickyKey: string | undefined): Promise<string>;
  lessonsFor(skill: LoadedSkill, tenant: string | undefined, input: unknown): Promise<readonly AppliedLesson[]>;
}

/** Everything that a runtime's parts share. */
export interface Environment {
  store: Store;
  database: Database;
  catalog: Catalog;
  model: Model;
  clock: Clock;
  logger: Logger;
  services: Services;
  /** Those of the process environment and the runtime's services. */
  secrets: Secrets;
  listeners: Set<RunListener>;
  /** The folder that holds `skills/` and `index/`. Undefined when there is no file discovery. */
  projectDir?: string;
  /** The folder that holds one workspace folder for each run that has one. */
  workspacesDir: string;
}
