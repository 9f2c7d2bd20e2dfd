import { constants, copyFileSync, existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { readSkillFolder } from "../agent-skills/read.js";
import type { SkillFolderRef, Tool } from "../core/agent.js";
import type { CatalogEntry } from "../core/catalog.js";
import type { StepContext } from "../core/context.js";
import { SkillError } from "../core/errors.js";
import { agent, stop } from "../core/instructions.js";
import type { Risk } from "../core/result.js";
import { isInside } from "../engine/paths.js";
import { fileTools, openSandbox, shellTool } from "../sandbox/index.js";

const input = z.looseObject({
  task: z.string().regex(/\S/, "Say what to do").describe("What to do, in words"),
  files: z.array(z.string()).max(100).default([]).describe("Files to copy into the workspace first"),
});

const answer = z.object({
  done: z.boolean().describe("False if the task could not be done"),
  result: z.string().describe("What was asked for, in full; or why it could not be done"),
  files: z.array(z.string()).default([]).describe("The workspace files that you made for the caller"),
  concerns: z.array(z.string()).default([]).describe("What the caller should check or know"),
});

const output = z.object({
  result: z.string(),
  /** Absolute paths in the run's workspace. */
  files: z.array(z.string()),
});

type At = StepContext & {
  input: z.output<typeof input>;
  gather_files: string[];
  follow_instructions: z.output<typeof answer>;
};

/** A runnable skill from a SKILL.md folder: an agent that follows the instructions, in the run's workspace. */
export function instructionSkill(
  source: string | (Pick<CatalogEntry, "name" | "description"> & Partial<CatalogEntry>),
) {
  const entry: Partial<CatalogEntry> & Omit<SkillFolderRef, "dir"> =
    typeof source === "string" ? readFolder(source) : source;
  const { name, description, version, category, triggers, examples, notFor, dir } = entry;
  if (!dir) throw new SkillError("invalid_skill", `The instruction skill ${name} has no folder.`);

  return {
    ...{ name, description, version, category, triggers, examples, notFor, input, output },
    procedure: ["gather_files", "follow_instructions"] as const,

    gather_files({ input, resolvePath, workspace }: At): string[] {
      const names = input.files.map((file) => basename(file));
      return input.files.map((file, index) => {
        const from = resolvePath(file);
        const fileName = basename(file);
        if (names.indexOf(fileName) !== index)
          throw new SkillError("invalid_input", `Two files are named ${fileName}.`);
        if (!statSync(from, { throwIfNoEntry: false })?.isFile()) {
          throw new SkillError("invalid_input", `There is no file at ${from}.`);
        }
        const to = join(workspace(), fileName);
        // An earlier run's script may have left a link under this name.
        if (!isInside(workspace(), to)) throw new SkillError("path_not_allowed", `${to} leads out of the workspace.`);
        copyFileSync(from, to, constants.COPYFILE_FICLONE);
        return fileName;
      });
    },

    follow_instructions({ input: { task, files: _, ...data }, gather_files: files, workspace }: At) {
      return agent({
        task: files.length > 0 ? `${task}\n\nThe workspace holds these files: ${JSON.stringify(files)}` : task,
        evidence: Object.keys(data).length > 0 ? data : undefined,
        requiredSkills: [{ name, description, dir }],
        tools: [...fileTools(workspace()), shellOnDemand(workspace(), dir)],
        answer,
      });
    },

    terminate({ follow_instructions: { done, result, files, concerns }, workspace }: At) {
      const risks = concerns.map((message): Risk => ({ code: "agent_concern", severity: "low", message }));
      const made = files.flatMap((file) => {
        const path = join(workspace(), file);
        if (isInside(workspace(), path) && existsSync(path)) return path;
        risks.push({
          code: "file_missing",
          severity: "high",
          message: `The agent named "${file}", but made no such file.`,
        });
        return [];
      });
      const artifacts = { result, files: made };
      if (done) return { artifacts, risks };
      return stop({ status: "failed", artifacts, risks, error: { code: "task_not_done", message: result } });
    },
  };
}

function readFolder(dir: string): SkillFolderRef {
  const { skill, diagnostics } = readSkillFolder(dir);
  if (skill) return skill;
  throw new SkillError("invalid_skill", `${dir} is not a skill: ${diagnostics.at(-1)?.message}`);
}

/** Most skills run no command, and must work on a machine that has no sandbox. */
function shellOnDemand(workspace: string, dir: string): Tool {
  return {
    name: "shell",
    description:
      "Runs a bash command in the workspace, in a sandbox with no network. $SKILL_DIR is the skill's folder, read-only.",
    input: z.object({ command: z.string() }),
    run: async (command, context) =>
      shellTool(await openSandbox({ workspace, readOnly: { SKILL_DIR: dir } })).run(command, context),
  };
}
