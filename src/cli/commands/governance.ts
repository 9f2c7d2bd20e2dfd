import type { Command } from "commander";
import { addDecisionCommands } from "./governance/decisions.js";
import { addHealthCommands } from "./governance/health.js";
import { addLessonCommands } from "./governance/lessons.js";
import { addRolloutCommands } from "./governance/rollout.js";

export function addGovernanceCommands(program: Command): void {
  addDecisionCommands(program);
  addLessonCommands(program);
  addRolloutCommands(program);
  addHealthCommands(program);
}
