import type { Runner } from "../engine/runner.js";
import type { Chore } from "../engine/worker.js";

/** Added to `createRuntime`'s options. */
export type ScheduleOptions = object;

/** Added to the runtime. */
export type ScheduleApi = object;

export function scheduleApi(_open: () => Promise<Runner>, _options: ScheduleOptions): ScheduleApi {
  return {};
}

export async function scheduleChores(_runner: Runner, _options: ScheduleOptions): Promise<Chore[]> {
  return [];
}
