import { join } from "node:path";
import { settableClock } from "skillwright/testing";
import { tempDir, writeFiles } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

/** Mondays at 01:05Z. */
export const WEEKLY = { cron: "5 9 * * MON", timezone: "Asia/Shanghai", skill: "report", notify: "ops" };

/**
 * A project whose index/schedules.yaml holds `schedules` (or that text), with a skill "report" that
 * notes each slot in `ran` and then does `work`, and a channel "ops" that fills `told`.
 */
export function scheduled(start: string, schedules, { work = (_step) => undefined, fields = {} } = {}) {
  const [dir, clock, ran, told] = [tempDir(), settableClock(start), [], []];
  const ops = { send: ({ title, summary }) => void told.push(`${title}\n${summary}`) };
  const write = (step) => {
    ran.push(step.run.trigger.slot.replace(":00.000Z", ""));
    return work(step);
  };
  const report = skillOf("report", { write }, fields);
  const open = (skills = [report], options = {}) =>
    testRuntime(skills, {
      store: join(dir, "runs.db"),
      projectDir: dir,
      clock,
      services: { channels: { ops } },
      ...options,
    });
  const edit = (given) =>
    writeFiles(dir, {
      "index/schedules.yaml": typeof given === "string" ? given : JSON.stringify({ schedules: given }),
    });
  edit(schedules);
  const runtime = open();
  const workAt = (time = clock.now(), worker = runtime) => {
    clock.set(time);
    return worker.workOnce();
  };
  const history = async (name = "weekly") =>
    (await runtime.schedules.history(name, { limit: 1000 }))
      .map(({ time, status }) => `${time.toISOString().slice(5, 16)} ${status}`)
      .reverse();
  return { dir, clock, ran, told, ops, report, runtime, open, edit, workAt, history };
}
