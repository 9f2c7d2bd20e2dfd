import { agent, Skill, type Step, tool } from "skillwright";
import { fileTools } from "skillwright/sandbox";
import { z } from "zod";
import { type Criterion, criteria, numbered, project, text, verdict } from "../engineering_workflow/fields.js";
import { type Change, openProject } from "../engineering_workflow/project.js";

const CRITERIA_EACH = 4;
const FILES_EACH = 12;

const TASK = `Review the listed files as a careful colleague who did not write them. Read them, and whatever else you need.
Give each criterion a verdict: met only if the code does it and a test would fail otherwise; uncheckable if neither
reading nor tests can show it. Report as blocking: wrong behaviour, a security hole, or a test that was weakened,
removed or checks nothing. Matters of taste are not blocking.`;

interface Portion {
  criteria: Criterion[];
  files: string[];
}

/** Shares out the criteria and the files, so that no reviewer's context grows with the size of the job. */
export function portionsOf(all: Criterion[], changes: Change[], served: Record<string, string[]>): Portion[] {
  const labels = new Map(changes.map(({ path, change }) => [path, `${path} (${change})`]));
  const unread = new Set(labels.values());
  const portions = groupsOf(all, CRITERIA_EACH).map((criteria) => {
    const own = new Set(criteria.flatMap(({ id }) => served[id] ?? []).flatMap((path) => labels.get(path) ?? []));
    const files = [...own].slice(0, FILES_EACH);
    for (const file of files) unread.delete(file);
    return { criteria, files };
  });
  const rest = [...unread];
  for (const { files } of portions) files.push(...rest.splice(0, FILES_EACH - files.length));
  return [...portions, ...groupsOf(rest, FILES_EACH).map((files) => ({ criteria: [], files }))];
}

const groupsOf = <T>(items: T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

export class ReviewPortion extends Skill {
  readonly name = "review_changes.portion";
  readonly description = "Used by review_changes, to give each part of a review a fresh context.";
  readonly input = z.strictObject({ criteria, files: z.array(z.string()), project });
  readonly procedure = ["read"] as const;

  read(step: Step<ReviewPortion, "read">) {
    const { files, original } = openProject(step);
    const criteria = numbered(step.input.criteria);
    const ids = criteria.map(({ id }) => id).sort();
    const readOriginal = tool({
      name: "read_original",
      description: "Reads a file as it was before the work.",
      input: z.object({ path: z.string() }),
      run: ({ path }) => original.read(path).toString(),
    });
    return agent({
      task: TASK,
      evidence: { criteria, files: step.input.files },
      tools: [...fileTools(files.path, { readOnly: true }), readOriginal],
      answer: z.object({
        verdicts: z
          .array(verdict)
          .refine((given) => `${given.map(({ id }) => id).sort()}` === `${ids}`, "Give each criterion one verdict"),
        problems: z.array(z.object({ file: z.string(), problem: text.max(1000), blocking: z.boolean() })).max(20),
      }),
    });
  }
}
