import { SkillError } from "../core/errors.js";
import { percent } from "../experience/percent.js";
import type { RequestContext, Route, TriggerReport } from "../routing/types.js";
import type { Runtime } from "../runtime.js";
import { attend, prompt } from "./attend.js";
import { tellProblems } from "./catalog-actions.js";
import { EXIT, print, printJson, shorten, table, tell } from "./output.js";
import { interruptibly, withRuntime } from "./runtime.js";
import { parseJson } from "./values.js";

interface RouteFlags {
  run?: boolean;
  input?: string;
  keep?: boolean;
  profile?: string;
  json?: boolean;
}

const SHOWN_CANDIDATES = 5;

/** For commands that start no run, which then work in a read-only project and leave no store behind. */
function withoutStore(work: (runtime: Runtime) => Promise<void>): Promise<void> {
  const reportAndWork = async (runtime: Runtime): Promise<void> => {
    tellProblems(await runtime.skillProblems());
    await work(runtime);
  };
  return withRuntime(reportAndWork, { store: ":memory:" });
}

export function route(request: string, flags: RouteFlags): Promise<void> {
  if (flags.run) return withRuntime((runtime) => routeAndRun(runtime, request, flags));
  if (flags.keep || flags.input) throw new SkillError("invalid_input", "--keep and --input go with --run.");
  return withoutStore(async (runtime) => {
    const found = await runtime.routeSkill(request, { profile: flags.profile });
    if (flags.json) printJson(found);
    else print(routeText(found));
  });
}

function routeText({ skill, suggestion, confidence, reason, candidates }: Route): string {
  const choice = skill ?? (suggestion && `Suggested: ${suggestion}`);
  const matched = candidates.filter(({ score }) => score > 0).slice(0, SHOWN_CANDIDATES);
  const shortlist = matched.map(({ name, score }) => `${name} ${score.toFixed(2)}`).join(", ");
  const verdict = choice ? `${choice} (confidence ${confidence.toFixed(2)})` : "No skill fits.";
  return [verdict, reason, ...(shortlist ? [`Candidates: ${shortlist}`] : [])].join("\n");
}

async function routeAndRun(
  runtime: Runtime,
  request: string,
  { input, keep, profile, json }: RouteFlags,
): Promise<void> {
  tellProblems(await runtime.skillProblems());
  const known = input === undefined ? undefined : (parseJson(input, "--input") as RequestContext["input"]);
  const ctx = { profile, folders: [process.cwd()] };

  let result = await interruptibly((signal) => runtime.runRequest(request, { ...ctx, signal, input: known }));
  if (!json) tell(routeText(result.route));
  while (result.status === "need_confirmation" || result.status === "need_input") {
    const answer = process.stdin.isTTY && process.stderr.isTTY && !json ? await prompt(result.question) : undefined;
    if (answer === undefined) {
      process.exitCode = EXIT.waiting;
      const advice = `Nothing was run. See \`skillwright run ${result.skill} --help\`, or answer on a terminal.`;
      return json ? printJson(result) : print(`${result.question.text}\n${advice}`);
    }
    const pending = result;
    result = await interruptibly((signal) => runtime.answerRequest(pending, answer, { ...ctx, signal }));
  }
  if (result.status === "no_skill") {
    process.exitCode = EXIT.failed;
    return json ? printJson(result) : print("Nothing was run.");
  }
  const started = result;
  await attend(runtime, async () => started, json);
  const skill = started.route.skill ?? started.route.suggestion;
  if (keep && skill && process.exitCode === EXIT.success) tellKept(await runtime.keepExamples(skill, [request]));
}

function tellKept(kept: readonly string[]): void {
  tell(kept.length > 0 ? `Added ${kept.length} to index/policy.yaml.` : "No new example was added.");
}

export function examples(
  name: string,
  flags: { count: number; keep?: boolean; add?: string[]; json?: boolean },
): Promise<void> {
  return withoutStore(async (runtime) => {
    const modelWritten = !flags.add;
    const requests = flags.add ?? (await runtime.draftExamples(name, flags.count));
    if (flags.json) printJson({ skill: name, modelWritten, examples: requests });
    else if (modelWritten)
      print(["# Written by a model.", ...requests.map((text) => `- ${JSON.stringify(text)}`)].join("\n"));
    if (flags.keep || flags.add) tellKept(await runtime.keepExamples(name, requests, { modelWritten }));
    else tell(`Put the good ones under skills.${name}.model_examples in index/policy.yaml, or use --keep.`);
  });
}

export function evalTriggers(
  names: string[],
  { stage, json }: { stage?: Route["stage"]; json?: boolean },
): Promise<void> {
  return withoutStore(async (runtime) => {
    const report = await runtime.evalTriggers({ skills: names.length > 0 ? names : undefined, stage });
    // The tests of a skill that can't be loaded didn't run, which is no pass.
    const broken = names.length === 0 && (await runtime.skillProblems()).some(({ code }) => code === "invalid_skill");
    report.passed &&= !broken;
    if (json) printJson(report);
    else print(reportText(report));
    if (!report.passed) process.exitCode = EXIT.failed;
  });
}

function reportText({ stage, passed, skills, confusions, untested }: TriggerReport): string {
  const rate = (share: number | null, cases: number): string =>
    share === null ? "no cases" : `${percent(share)} of ${cases}`;
  const rows = skills.map((each) => [
    each.skill,
    rate(each.triggerRate, each.positives),
    rate(each.falseTriggerRate, each.negatives),
    each.passed ? "pass" : "FAIL",
  ]);
  const missLines = skills.flatMap(({ skill, misses }) =>
    misses.map(
      ({ input, expected, got }) =>
        `${skill}: "${shorten(input, 100)}" went to ${got ?? "none"}, not ${expected ?? "none"}`,
    ),
  );
  return [
    stage === "model"
      ? "Stage: shortlist, then the model."
      : "Stage: shortlist only. No model was asked, so suggestions were counted.",
    table([["SKILL", "TRIGGERED", "FALSELY", "RESULT"], ...rows]),
    ...missLines,
    ...confusions.map(({ expected, got, count }) => `Confused: ${expected} with ${got} (${count})`),
    ...(untested.length > 0 ? [`No triggers.json: ${untested.join(", ")}`] : []),
    passed
      ? "Passed."
      : "Failed. A skill must load, trigger on 90% or more of its requests, and on 10% or fewer of the others.",
  ].join("\n");
}
