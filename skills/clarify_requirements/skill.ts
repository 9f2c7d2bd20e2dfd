import { agent, ask, gate, Skill, type Step, sendBack } from "skillwright";
import { fileTools } from "skillwright/sandbox";
import { z } from "zod";
import { inline, numbered, project, request, text } from "../engineering_workflow/fields.js";
import { openProject } from "../engineering_workflow/project.js";
import { statedCriteria } from "./stated.js";

type At<K extends ClarifyRequirements["procedure"][number] | "terminate"> = Step<ClarifyRequirements, K>;

const TASK = `Turn the request into a goal and acceptance criteria. Each criterion is one behaviour that a test can check.
Never assume. Where the request, the answers so far and the project's files leave open something that would change
the result, ask about it in questions. If nothing is open, give no questions. Write in the request's language.`;

const draftSchema = z
  .object({ goal: text, criteria: z.array(text).max(200), questions: z.array(text).max(8) })
  .refine(({ criteria, questions }) => criteria.length + questions.length > 0, "Give criteria, or ask questions");

export default class ClarifyRequirements extends Skill {
  readonly name = "clarify_requirements";
  readonly description =
    "Use when a vague software request must become written requirements with numbered acceptance criteria, by asking about what is unclear.";
  readonly notFor = ["writing the code", "breaking work into tasks", "building something end to end"];
  readonly category = "engineering";
  readonly triggers = [
    "clarify requirements",
    "acceptance criteria",
    "requirements document",
    "澄清需求",
    "需求分析",
    "验收标准",
  ];
  readonly examples = ["Write acceptance criteria for a password reset page", "帮我澄清这个导出功能的需求"];
  readonly input = z.strictObject({ request, project });
  readonly procedure = ["draft", "question", "settle"] as const;

  /** An issue that lists its own criteria is complete, and is taken at its word. */
  draft(step: At<"draft">) {
    const { input, findings: answers } = step;
    const { criteria, rest } = statedCriteria(input.request);
    if (criteria.length > 0) return { goal: rest || "Meet the criteria.", criteria, questions: [] };
    const tools = fileTools(openProject(step).files.path, { readOnly: true });
    return agent({ task: TASK, evidence: { request: input.request, answers }, tools, answer: draftSchema });
  }

  question({ draft: { questions } }: At<"question">) {
    if (questions.length === 0) return null;
    const question = questions.map((each, index) => `${index + 1}. ${each}`).join("\n");
    return ask({ question, answer: z.string().min(1) });
  }

  @gate({ backTo: "draft", times: 5 })
  settle(step: At<"settle">) {
    const { draft, question: answer, findings: answers } = step;
    if (answer !== null) return sendBack([...answers, `Asked: ${draft.questions.join(" ")} Answer: ${answer}`]);

    const criteria = numbered(draft.criteria);
    const page = [
      `# Requirements\n\n${draft.goal}\n\n## Acceptance criteria\n`,
      ...criteria.map(({ id, text }) => `- **${id}** ${inline(text)}`),
      ...(answers.length > 0 ? ["\n## Questions and answers\n", ...answers.map((each) => `- ${inline(each)}`)] : []),
    ];
    openProject(step).documents.write("requirements.md", `${page.join("\n")}\n`);
    step.note({ done: `Settled ${criteria.length} acceptance criteria.`, files: ["requirements.md"] });
    return criteria;
  }

  terminate({ draft, settle, workspace }: At<"terminate">) {
    return { artifacts: { goal: draft.goal, criteria: settle, workspace: workspace() } };
  }
}
