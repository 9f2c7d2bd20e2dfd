import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { SkillError } from "../../core/errors.js";
import { toJson } from "../../core/json.js";
import type { Logger } from "../../core/logger.js";
import { Alarm } from "../../engine/alarm.js";
import { type Gateway, resultIn } from "../callers.js";
import { toFailure } from "../failures.js";

const MOST_STREAMS = 1000;
const POLL_MS = 250;
const POLL_WHILE_WAITING_MS = 1000;
const KEEP_ALIVE_MS = 15_000;

/**
 * Streams a run as the store has it, so that it doesn't matter which process drives the run.
 * The run's events in this process only cut the wait short. Its children's don't: each read lists them all.
 */
export function progressStreams(
  { runtime }: Gateway,
  logger: Logger,
): (c: Context, runId: string) => Promise<Response> {
  let open = 0;
  return async (c, runId) => {
    let report = await runtime.getRun(runId);
    if (open >= MOST_STREAMS) throw new SkillError("server_busy", `${MOST_STREAMS} streams are open. Try again later.`);
    // Nobody would read this stream, or ever close it.
    if (c.req.method === "HEAD") return c.body(null, 200);
    const lastId = c.req.header("last-event-id") ?? "";
    // The only reply that stops an EventSource from reconnecting.
    if (lastId === "end") return c.body(null, 204);
    let lastSeq = /^\d+$/.test(lastId) ? Number(lastId) : -1;

    c.header("X-Accel-Buffering", "no");
    return streamSSE(c, async (stream) => {
      const alarm = new Alarm();
      let quietSince = performance.now();
      const send = (event: string, data: unknown, id?: string): Promise<void> => {
        quietSince = performance.now();
        return stream.writeSSE({ event, data: toJson(data), id });
      };
      const unsubscribe = runtime.subscribe((event) => {
        if (event.runId === runId) alarm.ring();
      });
      stream.onAbort(() => alarm.ring());
      open++;
      try {
        // The run may have moved between the first read and the subscription.
        alarm.ring();
        for (let lastState = ""; !stream.aborted && !c.req.raw.signal.aborted; ) {
          for (const step of report.steps) {
            if (step.seq <= lastSeq || step.status === "waiting") continue;
            lastSeq = step.seq;
            await send("step", step, String(step.seq));
          }
          if (report.finishedAt) return await send("result", resultIn(report), "end");
          const { status, currentStep, question, held } = report;
          const state = { runId, status, currentStep, question, held };
          if (toJson(state) !== lastState) await send("status", state);
          lastState = toJson(state);
          if (performance.now() - quietSince > KEEP_ALIVE_MS) {
            quietSince = performance.now();
            await stream.write(": waiting\n\n");
          }
          await alarm.sleep(question ? POLL_WHILE_WAITING_MS : POLL_MS);
          report = await runtime.getRun(runId);
        }
      } catch (error) {
        const { code, message } = toFailure(error, logger);
        await send("error", { error: { code, message } });
      } finally {
        open--;
        unsubscribe();
      }
    });
  };
}
