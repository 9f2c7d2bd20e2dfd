import { messageOf, SkillError } from "../core/errors.js";
import type { RunError } from "../core/result.js";

const FROZEN = /^Cannot (add property .* not extensible|assign to read only property)/;
// The folder and the file's name say enough, and show nothing of the machine.
const FRAME = /([^/\\]+[/\\][^/\\?:]+)(?:\?[^:]*)?(:\d+):\d+\)?$/;

export function describeFailure(error: unknown): RunError {
  const message = messageOf(error);
  if (error instanceof SkillError) return { code: error.code, message };
  const frames = String((error as Error | undefined)?.stack).split("\n");
  const own = frames.find((line) => /^\s+at .*[/\\]/.test(line) && !/node_modules|node:/.test(line));
  const [, file, line] = FRAME.exec(own?.slice(-300) ?? "") ?? [];
  const advice = FROZEN.test(message) ? ". A skill's instance is frozen: keep a run's data in step outputs." : "";
  return { code: "step_failed", message: message + advice, at: file && file + line };
}
