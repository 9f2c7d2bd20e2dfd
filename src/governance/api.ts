import type { Environment, StartPolicy } from "../engine/environment.js";
import type { Runner } from "../engine/runner.js";
import type { Chore } from "../engine/worker.js";
import type * as Experience from "../experience/types.js";
import type * as Governance from "./types.js";

/** Added to `createRuntime`'s options. */
export interface GovernanceOptions {
  /** Canaries, by skill name. Each replaces that skill's entry in index/policy.yaml. */
  rollouts?: Record<string, Governance.RolloutOption>;
}

type By = { by?: string };

/** Added to the runtime. */
export interface GovernanceApi {
  /** Records the right answer to a run's decision. The run itself stays as it was. */
  correct(
    runId: string,
    step: string,
    answer: unknown,
    options?: Experience.CorrectOptions,
  ): Promise<{ correction: Experience.Correction; lesson?: Experience.Lesson }>;
  withdrawCorrection(runId: string, step: string): Promise<void>;
  /** The latest 1,000, newest first. */
  listCorrections(scope?: Experience.Scope): Promise<Experience.Correction[]>;
  /** Asks recorded and corrected decisions again, without the memory. No run is started. */
  evalDecisions(options?: Experience.EvalOptions): Promise<Experience.DecisionPointEval[]>;

  listLessons(filter?: Experience.Scope & { status?: Experience.Lesson["status"] }): Promise<Experience.Lesson[]>;
  addLesson(lesson: Experience.NewLesson): Promise<Experience.Lesson>;
  /** Makes a proposed or withdrawn lesson active. */
  acceptLesson(id: string, options?: By): Promise<Experience.Lesson>;
  withdrawLesson(id: string, options?: By): Promise<Experience.Lesson>;
  /** Gives an active lesson to every tenant. */
  promoteLesson(id: string, options?: By): Promise<Experience.Lesson>;
  /** Derives lessons from recent runs, with no model call, and gives the new ones. A worker does this hourly. */
  learnLessons(scope?: Experience.Scope): Promise<Experience.Lesson[]>;
  /** Has a model word one lesson for each corrected decision point, and tries it on the corrected cases. */
  draftLessons(options: Experience.DraftOptions): Promise<Experience.Lesson[]>;

  /** One for each skill that has several versions. */
  listRollouts(skill?: string): Promise<Governance.Rollout[]>;
  /** Sends all new runs to the canary. */
  promoteRollout(skill: string, change?: Governance.RolloutChange): Promise<Governance.Rollout>;
  /** Sends all new runs to the stable version. */
  rollBack(skill: string, change?: Governance.RolloutChange): Promise<Governance.Rollout>;
  /** Gives the canary its share again, and judges it on new runs only. */
  restartRollout(skill: string, change?: Governance.RolloutChange): Promise<Governance.Rollout>;

  health(options?: Governance.HealthOptions): Promise<Governance.HealthReport>;
  lint(options?: Governance.LintOptions): Promise<Governance.LintFinding[]>;
}
export function governanceApi(_open: () => Promise<Runner>, _options: GovernanceOptions): GovernanceApi {
  return {} as GovernanceApi;
}

export function startPolicy(_env: Environment, _options: GovernanceOptions): StartPolicy {
  return { chooseVersion: async (_name, versions) => versions.at(-1) ?? "", lessonsFor: async () => [] };
}

export async function governanceChores(_runner: Runner): Promise<Chore[]> {
  return [];
}
