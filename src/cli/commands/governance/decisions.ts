import { type Command, InvalidArgumentError } from "commander";
import { listChoices, SkillError } from "../../../core/errors.js";
import { toJson } from "../../../core/json.js";
import type { DecisionRecord } from "../../../core/records.js";
import type { JsonSchema } from "../../../core/schema.js";
import type { CorrectOptions, DecisionPointEval, EvalOptions, ReplayedCase } from "../../../experience/types.js";
import type { Runtime } from "../../../runtime.js";
import { EXIT, formatTime, shorten, table } from "../../output.js";
import { type Flags, percent, show, signed, subcommand } from "../../subcommand.js";
import { parseJson, readTyped, wholeNumber } from "../../values.js";
import { lessonLines } from "./lessons.js";

const brief = (answer: unknown): string => shorten(toJson(answer), 100);

export function addDecisionCommands(program: Command): void {
  signed(subcommand(program, "correct <run> <step>", "record the right answer to a run's decision"))
    .argument("[answer...]", "the whole answer, or FIELD=VALUE for each field that was wrong")
    .option("--reason <text>", "why this answer is right")
    .option("--lesson <text>", "a rule for later runs, in place of the derived one")
    .option("--no-lesson", "derive no lesson")
    .option("--withdraw", "take this run's correction back")
    .action(correct);

  subcommand(program, "corrections [skill]", "list the corrected decisions")
    .option("--tenant <name>")
    .action(async (skill: string | undefined, flags: Flags) => {
      await show(
        flags,
        (runtime) => runtime.listCorrections({ skill, tenant: flags.tenant }),
        (corrections) =>
          corrections.length === 0
            ? "No corrections."
            : table([
                ["RUN", "SKILL", "STEP", "GIVEN", "RIGHT", "BY", "AT"],
                ...corrections.map(({ runId, skill, step, given, answer, by, at }) => [
                  runId,
                  skill,
                  step,
                  brief(given),
                  brief(answer),
                  by,
                  formatTime(at),
                ]),
              ]),
      );
    });

  const evaluate =
    program.commands.find((command) => command.name() === "eval") ??
    program.command("eval").description("measure triggers and decisions");
  subcommand(evaluate, "decisions [skill] [step]", "replay recorded and corrected decisions, without the memory")
    .option("-n, --times <n>", "how often to ask each case (default: 5)", wholeNumber)
    .option("--cases <n>", "the most corrected, and the most recorded, cases for each step (default: 20)", wholeNumber)
    .option("--tenant <name>")
    .option("--model <name>", "try this model")
    .option("--criteria <text>", "try these criteria")
    .option("--skill-version <version>", "have this version's decision method build each question")
    .option("--no-lessons", "leave the active lessons out")
    .option("--min-agreement <percent>", "exit with 1 below this", percentage)
    .option("--min-accuracy <percent>", "exit with 1 below this", percentage)
    .action(evalDecisions);
}

async function correct(
  runId: string,
  step: string,
  words: string[],
  flags: Flags & CorrectOptions & { withdraw?: boolean },
): Promise<void> {
  const { by, reason, lesson, withdraw } = flags;
  if (withdraw) {
    const work = (runtime: Runtime) => runtime.withdrawCorrection(runId, step).then(() => ({ withdrawn: true }));
    await show(flags, work, () => `The correction of "${step}" in run ${runId} is withdrawn.`);
    return;
  }
  await show(
    flags,
    async (runtime) => {
      const decided = (await runtime.getRun(runId)).steps.findLast((row) => row.name === step && row.decision);
      const answer = decided?.decision && readAnswer(words, decided.decision);
      return runtime.correct(runId, step, answer, { by, reason, lesson });
    },
    ({ correction, lesson: made }) =>
      [
        `Corrected "${step}" from ${brief(correction.given)} to ${brief(correction.answer)}.`,
        ...(made ? lessonLines(made) : []),
      ].join("\n"),
  );
}

/** A whole answer, or the given answer with some fields changed. A lone field needn't be named. */
function readAnswer(words: readonly string[], { schema, answer }: DecisionRecord): unknown {
  const refuse = (problem: string): never => {
    throw new SkillError("invalid_correction", `${problem} The run got ${brief(answer)}.`);
  };
  if (words.length === 0) refuse(`Give the right answer, which must fit ${toJson(schema)}.`);
  const fields = schema.properties as Record<string, JsonSchema> | undefined;
  const text = words.join(" ");
  if (!fields) return readTyped(text, schema);
  if (text.trimStart().startsWith("{")) return parseJson(text, "The answer");
  const names = Object.keys(fields);
  const pairs = names.length === 1 && !text.startsWith(`${names[0]}=`) ? [`${names[0]}=${text}`] : words;
  const changed = pairs.map((pair) => {
    const [name = "", ...value] = pair.split("=");
    const field = value.length > 0 && names.includes(name) ? fields[name] : undefined;
    return field
      ? [name, readTyped(value.join("="), field)]
      : refuse(`Write "${pair}" as FIELD=VALUE. The fields: ${listChoices(names)}.`);
  });
  return { ...(answer as object), ...Object.fromEntries(changed) };
}

type EvalFlags = Flags & EvalOptions & { skillVersion?: string; minAgreement?: number; minAccuracy?: number };

async function evalDecisions(skill: string | undefined, step: string | undefined, flags: EvalFlags): Promise<void> {
  const { json: _, skillVersion: version, minAgreement = 0, minAccuracy = 0, ...options } = flags;
  const points = await show(
    flags,
    (runtime) => runtime.evalDecisions({ ...options, skill, step, version }),
    evalInWords,
  );
  // A test that measured nothing has not passed.
  const below = (least: number, rates: (number | undefined)[]): boolean =>
    least > 0 && (rates.every((rate) => rate === undefined) || rates.some((rate = 1) => rate * 100 < least - 1e-9));
  const failed =
    points.length === 0 ||
    points.some(({ cases }) => cases.every(({ answers }) => answers.length === 0)) ||
    below(
      minAgreement,
      points.map((point) => point.agreement),
    ) ||
    below(
      minAccuracy,
      points.map((point) => point.accuracy),
    );
  if (failed) process.exitCode = EXIT.failed;
}

function evalInWords(points: readonly DecisionPointEval[]): string {
  if (points.length === 0) return "No recorded or corrected decisions to replay.";
  const rows = points.map(({ skill, version, step, model, agreement, accuracy, tokens, cases }) => {
    const count = (test: (each: ReplayedCase) => boolean): number => cases.filter(test).length;
    const [known, flips, changed] = [
      count((each) => each.expected !== undefined),
      count((each) => each.flips),
      count((each) => each.changed),
    ];
    return [
      skill,
      version,
      step,
      model,
      cases.length,
      percent(agreement),
      flips,
      changed,
      known,
      percent(accuracy),
      tokens,
    ];
  });
  const header = [
    "SKILL",
    "VERSION",
    "STEP",
    "MODEL",
    "CASES",
    "AGREEMENT",
    "FLIP",
    "CHANGED",
    "CORRECTED",
    "ACCURACY",
    "TOKENS",
  ];
  const notable = points.flatMap(({ skill, step, cases }) =>
    cases.flatMap((each) => caseInWords(each).map((line) => `${skill} ${step}, run ${each.runId}: ${line}`)),
  );
  return [table([header, ...rows]), ...(notable.length > 0 ? ["", ...notable] : [])].join("\n");
}

function caseInWords({ answers, flips, changed, given, expected, right, errors }: ReplayedCase): string[] {
  const got = answers.map(({ answer, count }) => `${count} × ${brief(answer)}`).join(", ");
  const failures = errors.length > 0 ? [`${errors.length} failed. ${errors[0]}`] : [];
  const truth = expected === undefined ? "" : `; right is ${brief(expected)}`;
  if (flips) return [`flips: ${got}${truth}`, ...failures];
  if (right === 0 && answers.length > 0) return [`wrong: ${got}${truth}`, ...failures];
  return changed && expected === undefined ? [`changed: ${got}; the run got ${brief(given)}`, ...failures] : failures;
}

function percentage(text: string): number {
  const value = /^\d+(\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  // 0.9 is far more likely to mean 90% than what it says.
  if (value > 1 && value <= 100) return value;
  throw new InvalidArgumentError("It must be a percentage above 1, such as 90.");
}
