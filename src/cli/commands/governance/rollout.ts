import type { Command } from "commander";
import type { Rollout, Tally } from "../../../governance/types.js";
import { formatTime, table } from "../../output.js";
import { type Flags, show, signed, subcommand } from "../../subcommand.js";

export function addRolloutCommands(program: Command): void {
  const rollout = program.command("rollout").description("show, promote and roll back versions");

  subcommand(rollout, "show [skill]", "show where new runs go", true).action(
    async (skill: string | undefined, flags: Flags) => {
      await show(flags, (runtime) => runtime.listRollouts(skill), inWords);
    },
  );

  for (const [name, method, description] of [
    ["promote", "promoteRollout", "send all new runs to the canary"],
    ["rollback", "rollBack", "send all new runs to the stable version"],
    ["restart", "restartRollout", "give the canary its share again, and judge it on new runs only"],
  ] as const) {
    signed(subcommand(rollout, `${name} <skill>`, description))
      .option("--reason <text>")
      .action(async (skill: string, flags: Flags & { reason?: string }) => {
        await show(
          flags,
          (runtime) => runtime[method](skill, flags),
          (changed) => inWords([changed]),
        );
      });
  }
}

function inWords(rollouts: readonly Rollout[]): string {
  if (rollouts.length === 0) return "No skill has more than one version.";
  const failures = ({ failed, runs }: Tally): string => `${failed} of ${runs}`;
  const rows = rollouts.map(({ skill, state, canary, stable = "-", percent, sample }) => [
    ...[skill, state.replace("_", " "), canary, `${percent}%`, failures(sample.canary)],
    ...[stable, failures(sample.stable)],
  ]);
  const done = { promoted: "promoted", rolled_back: "rolled back", canary: "restarted", newest: "restarted" };
  const changes = rollouts.flatMap(({ skill, canary, state, change }) =>
    change
      ? `${skill} ${canary} was ${done[state]} by ${change.by} at ${formatTime(change.at)}. ${change.reason ?? ""}`.trim()
      : [],
  );
  return [table([["SKILL", "STATE", "CANARY", "SHARE", "FAILED", "STABLE", "FAILED"], ...rows]), ...changes].join("\n");
}
