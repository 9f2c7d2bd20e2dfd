import type { Environment, StartPolicy } from "../engine/environment.js";
import type { Runner } from "../engine/runner.js";
import type { Chore } from "../engine/worker.js";
import type { ActiveLessons } from "../experience/select.js";
import type * as Experience from "../experience/types.js";
import { takeTurn, watchRevision } from "../store/experience-marks.js";
import type { Rollouts } from "./rollouts.js";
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
  listCorrections(scope?: Experience.Scope & { runId?: string }): Promise<Experience.Correction[]>;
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
const LEARN_EVERY_MS = 3_600_000;

const lessonChanges = () => import("../experience/lessons.js");
const corrections = () => import("../experience/correct.js");
const rolloutsByEnv = new WeakMap<Environment, Promise<Rollouts>>();

function rolloutsOf(env: Environment, options: GovernanceOptions): Promise<Rollouts> {
  const rollouts =
    rolloutsByEnv.get(env) ?? import("./rollouts.js").then(({ Rollouts }) => new Rollouts(env, options.rollouts));
  rolloutsByEnv.set(env, rollouts);
  return rollouts;
}

export function governanceApi(open: () => Promise<Runner>, options: GovernanceOptions): GovernanceApi {
  const env = async (): Promise<Environment> => (await open()).env;
  const rollouts = async (): Promise<Rollouts> => rolloutsOf(await env(), options);
  return {
    correct: async (...given) => (await corrections()).correct(await open(), ...given),
    withdrawCorrection: async (runId, step) => (await corrections()).withdrawCorrection(await env(), runId, step),
    listCorrections: async (scope = {}) =>
      (await import("../store/experience-corrections.js")).listCorrections((await env()).database, scope),
    evalDecisions: async (given) => (await import("../experience/evaluate.js")).evalDecisions(await env(), given),

    listLessons: async (filter = {}) =>
      (await import("../store/experience-lessons.js")).listLessons((await env()).database, filter),
    addLesson: async (lesson) => (await lessonChanges()).addLesson(await open(), lesson),
    acceptLesson: async (id, given) => (await lessonChanges()).acceptLesson(await env(), id, given?.by),
    withdrawLesson: async (id, given) => (await lessonChanges()).withdrawLesson(await env(), id, given?.by),
    promoteLesson: async (id, given) => (await lessonChanges()).promoteLesson(await env(), id, given?.by),
    learnLessons: async (scope) => (await import("../experience/learn.js")).learnLessons(await env(), scope),
    draftLessons: async (given) => (await import("../experience/draft.js")).draftLessons(await env(), given),

    listRollouts: async (skill) => (await rollouts()).list(skill),
    promoteRollout: async (skill, change) => (await rollouts()).change(skill, "promoted", change),
    rollBack: async (skill, change) => (await rollouts()).change(skill, "rolled_back", change),
    restartRollout: async (skill, change) => (await rollouts()).change(skill, "canary", change),

    health: async (given) => (await import("./health.js")).health(await env(), given),
    lint: async (given) => (await import("./lint.js")).lint(await env(), given),
  };
}

export function startPolicy(env: Environment, options: GovernanceOptions): StartPolicy {
  const currentRevision = watchRevision(env.database);
  let cache: { revision: number; lessons: Promise<ActiveLessons> } | undefined;
  return {
    chooseVersion: async (name, versions, key) => (await rolloutsOf(env, options)).choose(name, versions, key),
    async lessonsFor(skill, tenant, input) {
      const revision = await currentRevision();
      if (revision === 0) return [];
      if (cache?.revision !== revision) {
        const lessons = import("../experience/select.js").then(({ ActiveLessons }) => new ActiveLessons(env.database));
        cache = { revision, lessons };
      }
      return (await cache.lessons).lessonsFor(skill, tenant, input);
    },
  };
}

export async function governanceChores({ env }: Runner): Promise<Chore[]> {
  let due = 0;
  const learn = async (): Promise<void> => {
    const now = env.clock.now().getTime();
    if (now < due) return;
    due = now + LEARN_EVERY_MS;
    if (await takeTurn(env.database, "learn", now, LEARN_EVERY_MS))
      await (await import("../experience/learn.js")).learnLessons(env);
  };
  return [learn];
}
