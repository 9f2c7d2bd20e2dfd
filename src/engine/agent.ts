import type { AgentTask } from "../core/agent.js";
import { SkillError } from "../core/errors.js";
import type { Attempt } from "./attempt.js";
import type { StepOutcome } from "./outcome.js";

export async function carryOutAgent(_attempt: Attempt, _task: AgentTask): Promise<StepOutcome> {
  throw new SkillError("not_built", "agent() is not built yet.");
}
