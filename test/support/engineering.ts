import { join } from "node:path";
import { createRuntime } from "skillwright";
import { onTestFinished } from "vitest";
import ClarifyRequirements from "../../dist/skills/clarify_requirements/skill.js";
import DeliverProject from "../../dist/skills/deliver_project/skill.js";
import EngineeringWorkflow from "../../dist/skills/engineering_workflow/skill.js";
import ImplementTask from "../../dist/skills/implement_task/skill.js";
import PlanImplementation from "../../dist/skills/plan_implementation/skill.js";
import ReviewChanges from "../../dist/skills/review_changes/skill.js";
import VerifyProject from "../../dist/skills/verify_project/skill.js";
import { anthropicStandIn } from "./anthropic-stand-in.js";
import { tempDir } from "./project.js";

const SKILLS = [
  EngineeringWorkflow,
  ClarifyRequirements,
  PlanImplementation,
  ImplementTask,
  VerifyProject,
  ReviewChanges,
  DeliverProject,
];

export const ISSUE = "Build a leap-year checker.\n\n## Acceptance criteria\n- 2024 is a leap year\n- 1900 is not";

const MAIN = '\nif __name__ == "__main__":\n    import sys\n    print(is_leap(int(sys.argv[1])))\n';
export const BUGGY = `def is_leap(year):\n    return year % 4 == 0\n${MAIN}`;
export const RIGHT = `def is_leap(year):\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n${MAIN}`;
export const TESTS = `import unittest, leap
class Leap(unittest.TestCase):
    def test_2024(self): self.assertTrue(leap.is_leap(2024))
    def test_1900(self): self.assertFalse(leap.is_leap(1900))
`;

export const PLAN = {
  approach: "One Python module.",
  smoke: "python3 leap.py 2024",
  smokeOutput: "True",
  tasks: [
    { title: "Write is_leap", detail: "In leap.py.", criteria: ["AC1"], dependsOn: [] },
    { title: "Test centuries", detail: "In tests/test_leap.py.", criteria: ["AC2"], dependsOn: [1] },
  ],
};

export const DONE = { answer: { status: "DONE", handover: "All tests pass." } };

export const writing = (files) => ({
  toolCalls: Object.entries(files).map(([path, content]) => ({ name: "write_file", input: { path, content } })),
});

export const approving = ({ criteria }) => ({
  answer: { verdicts: criteria.map(({ id }) => ({ id, verdict: "met", reason: "Tested." })), problems: [] },
});

const OPENINGS = {
  clarify: "Turn the",
  plan: "Plan the",
  implement: "Do the one",
  review: "Review the",
  deliver: "Write change",
};

export const roleOf = (request) => Object.keys(OPENINGS).find((role) => request.first.startsWith(OPENINGS[role]));
export const evidenceOf = (request) => JSON.parse(/^<evidence.*>\n(.*)$/m.exec(request.first)[1]);

/** Each role maps its evidence to its replies, a turn each. By default the first version has a bug, which a fix mends. */
export function engineerScript(roles = {}) {
  const all = {
    plan: () => [{ answer: PLAN }],
    implement: ({ task }) => {
      const files = { "Write is_leap": { "leap.py": BUGGY }, "Test centuries": { "tests/test_leap.py": TESTS } };
      return [writing(files[task] ?? { "leap.py": RIGHT }), DONE];
    },
    review: (evidence) => [approving(evidence)],
    deliver: () => [{ answer: { readme: "# Leap", changeNotes: ["Added a leap-year checker."] } }],
    ...roles,
  };
  return (request) => all[roleOf(request)](evidenceOf(request))[request.turn];
}

/** The engineering skills on a runtime whose model is `engineerScript(roles)`, over HTTP. */
export async function engineering(roles = {}) {
  const api = await anthropicStandIn(engineerScript(roles));
  const runtime = createRuntime({ skills: SKILLS, model: api.model, store: join(tempDir(), "runs.db") });
  onTestFinished(() => runtime.close());
  return { api, runtime, run: (name, input, ctx = {}) => runtime.runSkill(name, { input, ...ctx }) };
}
