// The process that the supervisor starts for each command.
import { messageOf } from "../core/errors.js";
import type { Job, Report } from "./job.js";

const report = (message: Report): Promise<unknown> => new Promise((sent) => process.send?.(message, sent));

// A command must not outlive a supervisor that was killed.
process.once("disconnect", () => process.kill(process.pid, "SIGKILL"));

process.once("message", async (job: Job) => {
  try {
    const { runJob } = await (job.kind === "native" ? import("./native.js") : import("./portable.js"));
    const { exitCode, stopped } = await runJob(job);
    if (stopped) await report({ stopped });
    process.exit(exitCode);
  } catch (error) {
    await report({ unavailable: messageOf(error) });
    process.exit(1);
  }
});
