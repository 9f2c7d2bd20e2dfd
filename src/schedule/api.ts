import type { Runner } from "../engine/runner.js";
import type { Chore } from "../engine/worker.js";
import type { ScheduleSettings, Schedules } from "./types.js";

/** Added to `createRuntime`'s options. */
export interface ScheduleOptions {
  /** By name, beside those of index/schedules.yaml. */
  schedules?: Record<string, ScheduleSettings>;
}

/** Added to the runtime. */
export interface ScheduleApi {
  schedules: Schedules;
}

export function scheduleApi(open: () => Promise<Runner>, options: ScheduleOptions): ScheduleApi {
  let made: Schedules | undefined;
  const load = async (): Promise<Schedules> => {
    const [runner, { ScheduleControl }] = await Promise.all([open(), import("./control.js")]);
    made ??= new ScheduleControl(runner, options.schedules);
    return made;
  };
  return {
    schedules: {
      list: async () => (await load()).list(),
      get: async (name) => (await load()).get(name),
      history: async (name, given) => (await load()).history(name, given),
      set: async (name, settings) => (await load()).set(name, settings),
      remove: async (name) => (await load()).remove(name),
      pause: async (name) => (await load()).pause(name),
      resume: async (name) => (await load()).resume(name),
      runNow: async (name) => (await load()).runNow(name),
      backfill: async (name, range) => (await load()).backfill(name, range),
    },
  };
}

export async function scheduleChores(runner: Runner, options: ScheduleOptions): Promise<Chore[]> {
  const scheduler = new (await import("./scheduler.js")).Scheduler(runner, options.schedules);
  return [() => scheduler.tick()];
}
