import type { Command } from "commander";
import type { HealthReport, LintFinding } from "../../../governance/types.js";
import { EXIT, formatDuration, table } from "../../output.js";
import { type Flags, percent, show, subcommand } from "../../subcommand.js";
import { wholeNumber } from "../../values.js";

export function addHealthCommands(program: Command): void {
  subcommand(program, "health [skill]", "show how each skill is doing, and what to mend")
    .option("--days <n>", "how many UTC days to cover, today included (default: 14)", wholeNumber)
    .option("--tenant <name>")
    .action(async (skill: string | undefined, flags: Flags & { days?: number }) => {
      await show(flags, (runtime) => runtime.health({ skill, days: flags.days, tenant: flags.tenant }), healthInWords);
    });

  subcommand(program, "lint [skills...]", "check skills' descriptions, boundaries, tests, thickness and outputs")
    .option("--accept-outputs", "record the output schemas as they are now")
    .option("--strict", "fail on advice too")
    .action(async (names: string[], flags: Flags & { acceptOutputs?: boolean; strict?: boolean }) => {
      const options = { skills: names.length > 0 ? names : undefined, acceptOutputs: flags.acceptOutputs };
      const findings = await show(flags, (runtime) => runtime.lint(options), lintInWords);
      if (findings.some(({ level }) => level === "error" || (level === "advice" && flags.strict)))
        process.exitCode = EXIT.failed;
    });
}

function healthInWords({ from, to, skills }: HealthReport): string {
  if (skills.length === 0) return "There are no skills of this project's, and no runs.";
  const time = (milliseconds?: number): string => (milliseconds === undefined ? "-" : formatDuration(milliseconds));
  const runs = skills.flatMap(({ skill, versions }) =>
    versions.map((each) => [
      ...[skill, each.version, each.runs, percent(each.successRate), each.asked, each.waiting],
      ...[time(each.p50Ms), time(each.p95Ms), each.tokens, percent(each.fallbackShare), percent(each.agreement)],
    ]),
  );
  const header = [
    "SKILL",
    "VERSION",
    "RUNS",
    "SUCCESS",
    "ASKED",
    "WAITING",
    "P50",
    "P95",
    "TOKENS",
    "FALLBACK",
    "AGREEMENT",
  ];
  const triggers = skills.map(({ skill, triggerRate, falseTriggerRate }) => [
    skill,
    percent(triggerRate),
    percent(falseTriggerRate),
  ]);
  const advice = (["description", "boundaries", "steps"] as const).flatMap((part) => {
    const lines = skills.flatMap(({ skill, flags }) =>
      flags
        .filter(({ mend }) => mend === part)
        .map(({ version, message }) => `  ${skill}${version ? ` ${version}` : ""}: ${message}`),
    );
    return lines.length > 0 ? [`Mend the ${part}\n${lines.join("\n")}`] : [];
  });
  return [
    `Runs from ${from} to ${to} (UTC)\n${table([header, ...runs])}`,
    `Trigger tests, by the shortlist alone\n${table([["SKILL", "TRIGGER", "FALSE TRIGGER"], ...triggers])}`,
    ...advice,
  ].join("\n\n");
}

const lintInWords = (findings: readonly LintFinding[]): string =>
  findings.map(({ skill, level, rule, message }) => `${skill}: ${level} ${rule}: ${message}`).join("\n") ||
  "Nothing to mend.";
