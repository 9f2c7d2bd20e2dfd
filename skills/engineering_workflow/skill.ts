import { call, gate, Skill, type Step, sendBack } from "skillwright";
import { z } from "zod";
import ClarifyRequirements from "../clarify_requirements/skill.js";
import DeliverProject from "../deliver_project/skill.js";
import ImplementTask from "../implement_task/skill.js";
import PlanImplementation from "../plan_implementation/skill.js";
import ReviewChanges from "../review_changes/skill.js";
import VerifyProject from "../verify_project/skill.js";
import { filesByCriterion, readBoard, tasksToDo } from "./board.js";
import { checkFields, out, project, request } from "./fields.js";
import { freshCopy, openProject } from "./project.js";

type At<K extends EngineeringWorkflow["procedure"][number] | "terminate"> = Step<EngineeringWorkflow, K>;

export default class EngineeringWorkflow extends Skill {
  readonly name = "engineering_workflow";
  readonly description =
    "Use when a program, feature or bug fix must be built end to end, from a request or an issue to tested, reviewed and documented code.";
  readonly notFor = ["only planning, testing or reviewing", "explaining code", "deploying or releasing"];
  readonly category = "engineering";
  readonly triggers = [
    "build a program",
    "build a feature",
    "resolve this issue",
    "end to end",
    "开发一个",
    "完整开发流程",
    "从需求到交付",
  ];
  readonly examples = ["Build a command-line tool that counts words, with tests", "从需求到交付，开发一个记账小工具"];
  readonly dependencies = [
    ClarifyRequirements,
    PlanImplementation,
    ImplementTask,
    VerifyProject,
    ReviewChanges,
    DeliverProject,
  ];
  readonly input = z.strictObject({ request, project, out, ...checkFields });
  readonly waivers = {
    too_many_options:
      "Only `request` is needed; five options replace the default checks for a project that has its own.",
    too_many_fields: "The controller joins six skills, and reads a few fields of each one's result.",
  };
  readonly procedure = [
    "prepare",
    "clarify",
    "plan",
    "implement",
    "verify",
    "require_passing",
    "review",
    "require_approval",
    "deliver",
  ] as const;

  /** A bad path or a missing sandbox fails here, before any model is paid for. */
  async prepare(step: At<"prepare">) {
    if (step.input.out !== undefined) step.resolvePath(step.input.out);
    const { documents, files, original, sandbox } = openProject(step);
    // In a workspace that was picked up, what has been delivered is what this run starts from.
    if (documents.has("delivery.md")) freshCopy(files, original.path);
    documents.remove("delivery.md");
    return { sandbox: (await sandbox()).kind };
  }

  clarify({ input: { request, project } }: At<"clarify">) {
    return call(ClarifyRequirements, { request, project });
  }

  plan({ input: { project, test }, clarify: { goal, criteria } }: At<"plan">) {
    return call(PlanImplementation, { request: goal, criteria, project, test });
  }

  implement(step: At<"implement">) {
    const { input, clarify, plan, findings } = step;
    const tasks = tasksToDo(readBoard(openProject(step).documents), findings);
    const calls = tasks.map(({ id, title, detail, dependsOn, criteria }) =>
      call(ImplementTask, {
        id,
        task: title,
        detail,
        dependsOn,
        criteria: clarify.criteria.filter((each) => criteria.includes(each.id)),
        approach: plan.approach,
        project: input.project,
        test: input.test,
      }),
    );
    return call(calls, { concurrency: 1 });
  }

  verify({ input: { project, lint, test, smoke, smokeOutput, refactor }, plan }: At<"verify">) {
    const smokeRun = smoke
      ? { smoke, smokeOutput }
      : { smoke: plan.smoke, smokeOutput: smokeOutput ?? plan.smokeOutput };
    return call(VerifyProject, { project, lint, test, ...smokeRun, refactor, expectChange: true });
  }

  @gate({ backTo: "implement", times: 3 })
  require_passing({ verify }: At<"require_passing">) {
    return verify.passed || sendBack(verify.findings);
  }

  review(step: At<"review">) {
    const files = filesByCriterion(readBoard(openProject(step).documents));
    return call(ReviewChanges, { project: step.input.project, criteria: step.clarify.criteria, files });
  }

  @gate({ backTo: "implement", times: 2 })
  require_approval({ review }: At<"require_approval">) {
    return review.approved || sendBack(review.findings);
  }

  deliver({ input: { project, out }, clarify: { criteria }, review: { verdicts } }: At<"deliver">) {
    return call(DeliverProject, { project, out, criteria, verdicts });
  }

  terminate({ deliver, verify, workspace }: At<"terminate">) {
    return { artifacts: { ...deliver, checks: verify.checks, workspace: workspace() } };
  }
}
