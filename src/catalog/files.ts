import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { configPath } from "../config/path.js";
import { messageOf, SkillError } from "../core/errors.js";

export const indexPath = (projectDir: string): string => join(projectDir, "index", "skills.yaml");
export const typeMapPath = (projectDir: string): string => join(projectDir, "index", "skills.d.ts");
export const policyPath = (projectDir: string): string => configPath(projectDir, "policy");

/** A reader sees the old file or the new one, never a part. */
export function replaceFile(path: string, text: string): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, text);
    renameSync(draft, path);
  } catch (error) {
    throw new SkillError("write_failed", `${path} cannot be written: ${messageOf(error)}`);
  }
}
