import type { Command } from "commander";
import { SkillError } from "../../core/errors.js";
import type { WorkerOptions } from "../../engine/worker.js";
import type { Runtime } from "../../runtime.js";
import { createLogger } from "../../telemetry/logs.js";
import { untilSignal, withRuntime } from "../runtime.js";
import { wholeNumber } from "../values.js";

export function addWorkerCommand(program: Command): void {
  program
    .command("worker")
    .description("continue queued and abandoned runs, and fire schedules")
    .option("--once", "do what is due, then exit")
    .option("--concurrency <runs>", "the most runs at a time (default: 64)", wholeNumber)
    .option("--grace <duration>", "how long steps may go on after SIGTERM (default: 20s)")
    .action(async ({ once, ...options }: WorkerOptions & { once?: boolean }) => {
      const signalled = untilSignal();
      const logger = await createLogger(process.env.SKILLWRIGHT_LOG ?? "info");
      await withRuntime(
        async (runtime) => {
          if (once) return Promise.race([workOnce(runtime, options), signalled]);
          await runtime.startWorker(options);
          logger.info("worker started");
          logger.info({ signal: await signalled }, "worker stopping");
        },
        { logger },
      );
    });
}

/** A job that runs unattended is noticed by its exit code, so a broken schedule fails it, after the rest is done. */
async function workOnce(runtime: Runtime, options: WorkerOptions): Promise<void> {
  await runtime.workOnce(options);
  const problems = (await runtime.schedules.list()).flatMap(({ problem }) => problem ?? []);
  if (problems.length > 0) throw new SkillError("invalid_config", problems.join("\n"));
}
