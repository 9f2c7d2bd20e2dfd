import { agent, Skill, SkillError, type Step } from "skillwright";
import { fileTools } from "skillwright/sandbox";
import { z } from "zod";
import { criteria, inline, numbered, out, project, text, verdict } from "../engineering_workflow/fields.js";
import { openProject } from "../engineering_workflow/project.js";
import { writeOut } from "./write-out.js";

type At<K extends DeliverProject["procedure"][number] | "terminate"> = Step<DeliverProject, K>;

const NOTES_BUDGET = 1500;

const TASK = `Write change notes for this project's users and, if the evidence asks for one, a README: what it is, and how to
run and test it. Read the files first, and describe only what they do. progress is a summary of the work.`;

export default class DeliverProject extends Skill {
  readonly name = "deliver_project";
  readonly description =
    "Use when finished code must be handed over with a README, change notes and a checklist of its requirements.";
  readonly notFor = ["deploying or publishing", "sending a report", "changing the code"];
  readonly category = "engineering";
  readonly triggers = ["hand over the project", "write the README", "change notes", "交付项目", "交付文档", "变更说明"];
  readonly examples = ["Write the README and change notes for this project", "整理交付文档和变更说明"];
  readonly input = z.strictObject({
    project,
    out,
    criteria: criteria.default([]),
    verdicts: z.array(verdict).default([]).describe("a review's verdicts; a criterion without one is not ticked"),
  });
  readonly procedure = ["describe", "record", "hand_over"] as const;

  /** The agent can only read, so the code that was verified is the code that is delivered. */
  describe(step: At<"describe">) {
    const { files } = openProject(step);
    const names = files.list();
    if (names.length === 0) throw new SkillError("invalid_project", "There is nothing to deliver. Name a `project`.");
    const needsReadme = !names.some((name) => /^readme(\.\w+)?$/i.test(name));
    return agent({
      task: TASK,
      evidence: { needsReadme, progress: step.notes(NOTES_BUDGET) },
      tools: fileTools(files.path, { readOnly: true }),
      answer: z
        .object({ changeNotes: z.array(text).min(1), readme: needsReadme ? text : z.string().optional() })
        .transform(({ changeNotes, readme }) => ({ changeNotes, readme: needsReadme ? readme : undefined })),
    });
  }

  async record(step: At<"record">) {
    const { input, describe } = step;
    const { documents, files, changes } = openProject(step);
    if (describe.readme) files.write("README.md", `${describe.readme}\n`);
    const requirements = numbered(input.criteria).map(({ id, text }) => {
      const { verdict, reason = "It was not reviewed." } = input.verdicts.find((each) => each.id === id) ?? {};
      return { id, text, met: verdict === "met", reason };
    });
    const open = requirements.filter(({ met }) => !met).map(({ id, reason }) => `${id}: ${reason}`);
    for (const message of open) step.addRisk({ code: "requirement_open", severity: "medium", message });

    const changed = changes();
    const page = [
      "# Delivery\n\n## Change notes\n",
      ...describe.changeNotes.map((each) => `- ${inline(each)}`),
      "\n## Requirements\n",
      ...requirements.map(
        ({ id, text, met, reason }) => `- [${met ? "x" : " "}] ${inline(`${id} ${text} (${reason})`)}`,
      ),
      "\n## Files\n",
      ...changed.map(({ path, change }) => `- ${inline(path)} (${change})`),
      "",
    ].join("\n");
    documents.write("delivery.md", page);
    await step.attach("delivery.md", page);
    step.note({ done: "Wrote the delivery.", files: ["delivery.md"], open });
    return { changeNotes: describe.changeNotes, requirements, changes: changed };
  }

  hand_over(step: At<"hand_over">) {
    const project = openProject(step);
    if (step.input.out === undefined) return project.files.path;
    const folder = step.resolvePath(step.input.out);
    writeOut(project, folder);
    return folder;
  }

  terminate({ record, hand_over }: At<"terminate">) {
    return { artifacts: { folder: hand_over, ...record } };
  }
}
