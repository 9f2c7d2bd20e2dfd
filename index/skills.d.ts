// Written by `skillwright sync`. Keep it within tsconfig.json's `include`.
export {};

type Instance<Module> = Module extends { default: infer Skill } ? (Skill extends new () => infer Made ? Made : Skill) : unknown;

interface Bundled {
  clarify_requirements: Instance<typeof import("../skills/clarify_requirements/skill.js")>;
  data_cleaner: Instance<typeof import("../skills/data_cleaner/skill.js")>;
  deliver_project: Instance<typeof import("../skills/deliver_project/skill.js")>;
  engineering_workflow: Instance<typeof import("../skills/engineering_workflow/skill.js")>;
  fetch_task_records: Instance<typeof import("../skills/fetch_task_records/skill.js")>;
  implement_task: Instance<typeof import("../skills/implement_task/skill.js")>;
  "large-files": unknown;
  plan_implementation: Instance<typeof import("../skills/plan_implementation/skill.js")>;
  review_changes: Instance<typeof import("../skills/review_changes/skill.js")>;
  "slack-formatting": unknown;
  verify_project: Instance<typeof import("../skills/verify_project/skill.js")>;
  weekly_report_generator: Instance<typeof import("../skills/weekly_report_generator/skill.js")>;
  work_order_dispatcher: Instance<typeof import("../skills/work_order_dispatcher/skill.js")>;
}

declare module "skillwright" {
  interface Skills extends Bundled {}
}
