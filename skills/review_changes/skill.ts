import { call, Skill, SkillError, type Step } from "skillwright";
import { z } from "zod";
import { criteria, inline, numbered, project } from "../engineering_workflow/fields.js";
import { openProject } from "../engineering_workflow/project.js";
import { portionsOf, ReviewPortion } from "./portion.js";

type At<K extends ReviewChanges["procedure"][number] | "terminate"> = Step<ReviewChanges, K>;

const MOST_FILES = 1000;

export default class ReviewChanges extends Skill {
  readonly name = "review_changes";
  readonly description =
    "Use when code needs an independent review for bugs, security holes and weak tests, or a verdict on each of its acceptance criteria.";
  readonly notFor = ["fixing the code", "running the tests", "reviewing a document or a person's work week"];
  readonly category = "engineering";
  readonly triggers = ["code review", "review the changes", "review this code", "代码审查", "代码评审", "审查改动"];
  readonly examples = ["Review the code in ./billing for bugs", "帮我做一次代码评审"];
  readonly dependencies = [ReviewPortion];
  readonly input = z.strictObject({
    project,
    criteria: criteria.default([]),
    files: z.record(z.string(), z.array(z.string())).default({}).describe("the files that serve each criterion, by id"),
  });
  readonly procedure = ["read", "record"] as const;

  /** Reviews what has changed in the workspace or, if nothing has, the whole project. */
  read(step: At<"read">) {
    const { project, criteria, files: served } = step.input;
    const { changes, files } = openProject(step);
    const changed = changes();
    const subject = changed.length > 0 ? changed : files.list().map((path) => ({ path, change: "added" as const }));
    if (subject.length === 0 || subject.length > MOST_FILES) {
      const message = `A review takes 1 to ${MOST_FILES} files, and there are ${subject.length}. Name their folder in \`project\`.`;
      throw new SkillError("invalid_project", message);
    }
    const portions = portionsOf(numbered(criteria), subject, served);
    return call(
      portions.map((portion) => call(ReviewPortion, { ...portion, project })),
      { concurrency: 4 },
    );
  }

  record(step: At<"record">) {
    const verdicts = step.read.flatMap(({ read }) => read.verdicts);
    const problems = step.read.flatMap(({ read }) => read.problems);
    const listed = (blocking: boolean): string[] =>
      problems.filter((each) => each.blocking === blocking).map(({ file, problem }) => `${file}: ${problem}`);
    const unmet = verdicts.filter(({ verdict }) => verdict === "unmet");
    const findings = [...unmet.map(({ id, reason }) => `${id} is not met: ${reason}`), ...listed(true)];
    const remarks = listed(false);

    const outcome = findings.length === 0 ? "approved" : "changes needed";
    const lines = [
      ...verdicts.map(({ id, verdict, reason }) => `${id} ${verdict}: ${reason}`),
      ...listed(true).map((each) => `Blocking: ${each}`),
      ...remarks.map((each) => `Remark: ${each}`),
    ];
    const page = `# Review: ${outcome}\n\n${lines.map((line) => `- ${inline(line)}\n`).join("")}`;
    openProject(step).documents.write("review.md", page);
    step.note({ done: `Review: ${outcome}.`, files: ["review.md"], open: findings });
    return { approved: findings.length === 0, findings, remarks, verdicts };
  }

  terminate({ record }: At<"terminate">) {
    return { artifacts: record };
  }
}
