import type { JsonSchema } from "../core/schema.js";
import type { PastStep } from "../store/experience-history.js";
import { sameChoices, tally } from "./choices.js";
import type { Lesson } from "./types.js";

/** How many runs must show a thing before it counts as recurring. */
const RECURRING = 3;
const FEWEST_TIMINGS = 10;
const SLOW_FACTOR = 5;
const SLOW_FROM_MS = 1000;

/** What the advice needs of a step's row. It leaves out the evidence, which can be large. */
export interface Observed extends Omit<PastStep, "detail"> {
  isAgent: boolean;
  errors: string[];
  decision?: { question: string; answer: unknown; schema: JsonSchema; votes?: unknown[]; fresh: boolean };
}

export type Advice = Pick<Lesson, "origin" | "audience" | "text" | "runs"> & { topic: string };

const runsOf = (rows: readonly Observed[]): string[] => [...new Set(rows.map((row) => row.runId))];
const seconds = (milliseconds: number): string => `${(milliseconds / 1000).toFixed(milliseconds < 1000 ? 3 : 1)} s`;

/**
 * Reads the recent rows of one step, newest first. The sentences are fixed, and take only counts, times and
 * error codes from the runs. One for a model takes no count or time, so that it stays the same.
 */
export function adviceOn(rows: readonly Observed[]): Advice[] {
  return [...onSlowness(rows), ...onErrors(rows), ...onFlips(rows)];
}

function onSlowness(rows: readonly Observed[]): Advice[] {
  const done = rows.filter((row) => row.status === "done");
  if (done.length < FEWEST_TIMINGS) return [];
  const usual = done.map((row) => row.durationMs).sort((a, b) => a - b)[Math.floor((done.length - 1) / 2)] ?? 0;
  const slow = done.filter((row) => row.durationMs >= Math.max(usual * SLOW_FACTOR, SLOW_FROM_MS));
  const runs = runsOf(slow);
  if (runs.length < RECURRING) return [];
  const longest = seconds(Math.max(...slow.map((row) => row.durationMs)));
  const report = `It usually takes ${seconds(usual)}, but took up to ${longest} in ${runs.length} of ${done.length} runs. Look at what those runs have in common, or give the step a time-out and retries.`;
  const method =
    "This step has sometimes taken far longer than usual. Plan your tool calls, don't repeat one whose result you have, and answer once you have enough.";
  return [
    { topic: "slow", origin: "slow", audience: "maintainer", text: report, runs },
    ...(slow.some((row) => row.isAgent)
      ? [{ topic: "slow agent", origin: "slow", audience: "model", text: method, runs } as const]
      : []),
  ];
}

function onErrors(rows: readonly Observed[]): Advice[] {
  // A skill chooses its own codes, and one that isn't a plain word could hold data.
  const codes = [...new Set(rows.flatMap((row) => row.errors))].filter((code) => /^[a-z_]{1,40}$/.test(code));
  return codes.flatMap((code): Advice[] => {
    const hit = rows.filter((row) => row.errors.includes(code));
    const runs = runsOf(hit);
    if (runs.length < RECURRING) return [];
    const retried = hit.filter((row) => row.status === "done");
    const passed = new Set(runsOf(rows.filter((row) => row.status === "done")));
    const rerun = runsOf(hit.filter((row) => row.status === "failed" && passed.has(row.runId)));
    const remedies = [
      retried.length > 0 &&
        `Its own retries got past it in ${retried.length}, within ${Math.max(...retried.map((row) => row.attempts))} attempts.`,
      rerun.length > 0 && `Retrying the run got past it in ${rerun.length}: give the step more retries or back-off.`,
    ].filter(Boolean);
    const text = `It met the error ${code} in ${runs.length} runs. ${remedies.join(" ") || "Nothing got past it: mend the step or its input."}`;
    const advice: Advice = { topic: `error ${code}`, origin: "error", audience: "maintainer", text, runs };
    const ranOut = code === "agent_limit" || (code === "step_timeout" && rows.some((row) => row.isAgent));
    if (!ranOut) return [advice];
    const method =
      "This step has often run out of turns, tokens or time. Do the essential work first, and answer before you explore further.";
    return [advice, { ...advice, topic: "agent limits", audience: "model", text: method }];
  });
}

/** Nobody has said which answer is right, so this advice is never for the model. */
function onFlips(rows: readonly Observed[]): Advice[] {
  const firstAnswers = new Map<string, unknown>();
  const flipped = rows.filter(({ decision }) => {
    if (!decision?.fresh) return false;
    const { question, answer, schema, votes = [] } = decision;
    if (!firstAnswers.has(question)) firstAnswers.set(question, answer);
    return tally(votes, schema).length > 1 || !sameChoices(firstAnswers.get(question), answer, schema);
  });
  const runs = runsOf(flipped);
  if (runs.length < RECURRING) return [];
  const text = `The model gave different answers to the same question in ${runs.length} runs. Sharpen the criteria where those cases fall, or correct them.`;
  return [{ topic: "flip", origin: "flip", audience: "maintainer", text, runs }];
}
