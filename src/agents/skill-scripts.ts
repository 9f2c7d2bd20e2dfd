import { resolve } from "node:path";
import { z } from "zod";
import { readSkillFile } from "../agent-skills/files.js";
import { type Tool, tool } from "../core/agent.js";
import { describeResult } from "../sandbox/tools.js";

/** Runs a skill's own scripts, in a sandbox that is opened only when one is asked for. */
export function scriptTool(folderOf: (skill: string) => string, workspace: () => string): Tool {
  return tool({
    name: "run_skill_script",
    description:
      "Runs a Python, JavaScript or shell script of a loaded skill, in a sandbox with no network. " +
      "Its current folder is the workspace, and the skill's folder is read-only, at $SKILL_DIR.",
    input: z.object({
      skill: z.string(),
      path: z.string().describe("Relative to the skill's folder, such as scripts/run.py"),
      args: z.array(z.string()).default([]).describe("Passed as they are, with no shell expansion"),
      stdin: z.string().optional(),
    }),
    async run({ skill, path, args, stdin }, { signal }) {
      const dir = folderOf(skill);
      // Refuses a path outside the folder, and names the skill's files if there is no such script.
      readSkillFile(dir, path);
      const { openSandbox } = await import("../sandbox/sandbox.js");
      const sandbox = await openSandbox({ workspace: workspace(), readOnly: { SKILL_DIR: dir } });
      return describeResult(await sandbox.runScript(resolve(dir, path), { args, stdin, signal }));
    },
  });
}
