import type { Journal } from "../agents/journal.js";
import { runAgent } from "../agents/loop.js";
import type { SkillSet } from "../agents/skill-set.js";
import type { AgentTask } from "../core/agent.js";
import { addUsage, type Usage } from "../core/model.js";
import type { Attempt } from "./attempt.js";
import type { StepOutcome } from "./outcome.js";
import { workspaceOf } from "./workspace.js";

export async function carryOutAgent(attempt: Attempt, task: AgentTask): Promise<StepOutcome> {
  const { execution, detail } = attempt;
  const billed = billedBefore(attempt);
  const { answer } = await runAgent(execution.env.model, task, {
    skills: await skillsFor(attempt, task),
    lessons: attempt.lessons.map((lesson) => lesson.text),
    journal: journalOf(attempt),
    key: attempt.idempotencyKey,
    signal: attempt.signal,
    // A tool may mark a secret, which replaces the execution's set.
    secrets: {
      hideInData: (text) => execution.secrets.hideInData(text),
      hideInMessage: (text) => execution.secrets.hideInMessage(text),
    },
    onProgress({ usage, ...tally }) {
      detail.agent = tally;
      detail.usage = {
        inputTokens: Math.max(0, usage.inputTokens - billed.inputTokens),
        outputTokens: Math.max(0, usage.outputTokens - billed.outputTokens),
      };
    },
  });
  return { kind: "output", value: answer };
}

async function skillsFor(attempt: Attempt, task: AgentTask): Promise<SkillSet | undefined> {
  if (task.profile === undefined && !task.skills?.length && !task.requiredSkills?.length) return undefined;
  const { skillsOfTask } = await import("../agents/task-skills.js");
  return skillsOfTask(attempt.execution.env.catalog, task, () => workspaceOf(attempt));
}

function journalOf(attempt: Attempt): Journal {
  const { execution } = attempt;
  const { store } = execution.env;
  const fileName = (name: string): string => `${attempt.scope.replace(":", "-")}-${name}.txt`;
  return {
    once: (key, work) => attempt.once(`agent:${key}`, work),
    async writeFile(name, text) {
      attempt.throwIfAborted();
      await execution.fenced(store.addFile(execution.lease, fileName(name), Buffer.from(text)));
    },
    async readFile(name) {
      const bytes = await execution.stored(store.readFile(execution.run.id, fileName(name)));
      return bytes && Buffer.from(bytes).toString();
    },
  };
}

/** A retried run replays the turns of its failed rows, whose tokens those rows already count. */
function billedBefore({ execution, step }: Attempt): Usage {
  const { rows } = execution.progress;
  const failed = rows.slice(rows.findLastIndex(({ name, status }) => name !== step.name || status !== "failed") + 1);
  return addUsage(...failed.map((row) => row.detail.usage));
}
