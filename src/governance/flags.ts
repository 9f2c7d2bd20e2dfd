import { percent } from "../experience/percent.js";
import type { HealthFlag, HealthReport, SkillHealth, VersionHealth } from "./types.js";

export const QUIET_DAYS = 14;
const FEWEST_RUNS = 10;
// A rate is flagged when it is off by more than one in ten.
const TOLERANCE = 0.1;

/**
 * Three things can be wrong, and each has its own remedy: requests miss the skill (its description),
 * others' requests reach it (its boundaries), or its runs go badly (its steps).
 */
export function flagsOf(
  { skill, triggerRate = 1, falseTriggerRate = 0, versions }: Omit<SkillHealth, "flags">,
  runsLately: number | undefined,
  overlaps: HealthReport["overlaps"],
): HealthFlag[] {
  const flags: HealthFlag[] = [];
  if (triggerRate < 1 - TOLERANCE) {
    const message = `Only ${percent(triggerRate)} of its test requests reach it. Add their words to its description, triggers or examples.`;
    flags.push({ code: "missed_triggers", mend: "description", message });
  }
  if (runsLately !== undefined && runsLately < FEWEST_RUNS) {
    const message = `It had ${runsLately} ${runsLately === 1 ? "run" : "runs"} in two weeks. Unless it is new or meant to be rare, check that its description uses people's words, or merge or remove it.`;
    flags.push({ code: "rarely_used", mend: "description", message });
  }
  if (falseTriggerRate > TOLERANCE) {
    const message = `It takes ${percent(falseTriggerRate)} of the test requests that aren't for it. Name those in \`notFor\`, or narrow its triggers.`;
    flags.push({ code: "false_triggers", mend: "boundaries", message });
  }
  const others = overlaps.flatMap(({ skills }) =>
    skills.includes(skill) ? skills.filter((name) => name !== skill) : [],
  );
  if (others.length > 0) {
    const message = `It overlaps with ${others.join(", ")}. Say in each description and \`notFor\` what sets it apart, or merge them.`;
    flags.push({ code: "overlap", mend: "boundaries", message });
  }
  return [...flags, ...versions.flatMap(versionFlags)];
}

function versionFlags(health: VersionHealth): HealthFlag[] {
  const { version, failed, successRate = 1, fallbackShare = 0, agreement = 1 } = health;
  const flags: HealthFlag[] = [];
  const flag = (code: HealthFlag["code"], message: string): void =>
    void flags.push({ code, mend: "steps", message, version });
  if (failed > 1 && successRate < 1 - TOLERANCE)
    flag("failing", `${percent(1 - successRate)} of its runs failed. Their reports name the step and the error.`);
  if (fallbackShare > TOLERANCE)
    flag(
      "fallbacks",
      `${percent(fallbackShare)} of its decisions fell back to a rule. Their risks say why the model gave no answer.`,
    );
  if (agreement < 1 - TOLERANCE)
    flag(
      "unsteady",
      `Its decisions agree with themselves ${percent(agreement)} of the time. \`eval decisions\` lists the cases that flip; sharpen the criteria there.`,
    );
  return flags;
}
