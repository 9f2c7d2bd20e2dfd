import { isUtf8 } from "node:buffer";
import { readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Diagnostic, Warn } from "../core/diagnostic.js";
import { messageOf, SkillError } from "../core/errors.js";
import { instructionsFileAmong, readSkillFile } from "./files.js";
import { readFields, splitFrontMatter } from "./front-matter.js";

export const MAX_DESCRIPTION = 1024;
export const MAX_NAME = 64;
const MAX_COMPATIBILITY = 500;
const MAX_FRONT_MATTER = 100_000;
const VALID_NAME = /^[a-z\d]+(-[a-z\d]+)*$/;

/** The metadata of an Agent Skills folder. The body and the other files stay on disk until they are asked for. */
export interface AgentSkill {
  name: string;
  description: string;
  /** Absolute. */
  dir: string;
  license?: string;
  compatibility?: string;
  metadata: Record<string, string>;
  allowedTools: string[];
  /** From `disable-model-invocation`: only a person may choose this skill. */
  manual: boolean;
  /** The fields that the format doesn't define. */
  extra: Record<string, unknown>;
}

export interface SkillFolder {
  skill?: AgentSkill;
  diagnostics: Diagnostic[];
}

/** Reads whatever can be understood, and says where the format is broken. It never throws. */
export function readSkillFolder(folder: string): SkillFolder {
  const dir = resolve(folder);
  const diagnostics: Diagnostic[] = [];
  let path = dir;
  const warn: Warn = (code, message) => diagnostics.push({ level: "warning", code, path, message });
  try {
    const file = instructionsFile(dir);
    path = join(dir, file);
    if (file !== "SKILL.md") warn("file_name", `Other clients look for SKILL.md, not ${file}.`);
    const { yaml } = readParts(dir, file, warn);
    return { skill: skillFrom(readFields(yaml, warn), dir, warn), diagnostics };
  } catch (error) {
    const code = error instanceof SkillError ? error.code : "unreadable_file";
    return { diagnostics: [...diagnostics, { level: "error", code, path, message: messageOf(error) }] };
  }
}

/** A skill's instructions: its SKILL.md after the front matter. */
export function readSkillBody(dir: string): string {
  return readParts(dir, instructionsFile(dir), () => {}).body;
}

function instructionsFile(dir: string): string {
  const file = instructionsFileAmong(readdirSync(dir));
  if (file) return file;
  throw new SkillError("unreadable_file", "The folder has no SKILL.md.");
}

function readParts(dir: string, file: string, warn: Warn): { yaml: string; body: string } {
  const bytes = readSkillFile(dir, file);
  const text = bytes.toString();
  const parts = splitFrontMatter(text);
  if (!isUtf8(bytes)) {
    const advice = `${file} is not UTF-8. Save it as UTF-8.`;
    if (!parts || parts.yaml.includes("\uFFFD")) throw new SkillError("encoding", advice);
    warn("encoding", advice);
  }
  if (!parts) {
    throw new SkillError("no_front_matter", `${file} must start with a name and a description between two --- lines.`);
  }
  if (parts.yaml.length > MAX_FRONT_MATTER) {
    throw new SkillError("too_long", `The front matter is over the limit of ${MAX_FRONT_MATTER} characters.`);
  }
  if (!parts.atStart) warn("leading_text", "A byte order mark or blank space stands before the first --- line.");
  return parts;
}

function skillFrom(fields: Record<string, unknown>, dir: string, warn: Warn): AgentSkill {
  const { name, description, license, compatibility, metadata, "allowed-tools": tools, ...extra } = fields;
  const text = (key: string, value: unknown, most = Number.POSITIVE_INFINITY): string | undefined => {
    if (value === undefined || value === null) return undefined;
    if (typeof value !== "string") warn("not_text", `"${key}" must be text.`);
    const written = typeof value === "string" ? value.trim() : JSON.stringify(value);
    if ([...written].length > most) warn("too_long", `"${key}" is over the limit of ${most} characters.`);
    return written || undefined;
  };
  const purpose = text("description", description, MAX_DESCRIPTION);
  if (!purpose)
    throw new SkillError("no_description", 'The front matter needs a "description" that says when to use it.');

  const unknown = Object.keys(extra);
  if (unknown.length > 0) warn("unknown_field", `The format has no field ${unknown.join(", ")}. Use "metadata".`);
  const isMap = typeof metadata === "object" && !Array.isArray(metadata);
  if (metadata !== undefined && !isMap) warn("not_text", '"metadata" must map names to text.');
  const pairs = Object.entries((isMap && metadata) || {});
  return {
    name: checkedName(text("name", name, MAX_NAME), basename(dir), warn),
    description: purpose,
    dir,
    license: text("license", license),
    compatibility: text("compatibility", compatibility, MAX_COMPATIBILITY),
    metadata: Object.fromEntries(pairs.map(([key, value]) => [key, text(`metadata.${key}`, value) ?? ""])),
    allowedTools: toolsFrom(tools, warn),
    manual: /^(true|yes|on)$/i.test(String(extra["disable-model-invocation"])),
    extra,
  };
}

function checkedName(name: string | undefined, folder: string, warn: Warn): string {
  if (name === undefined) {
    warn("invalid_name", `There is no "name", so the folder's was taken: ${folder}.`);
    return folder;
  }
  if (!VALID_NAME.test(name)) {
    warn("invalid_name", `The name "${name}" must be lower-case letters, digits and single inner hyphens.`);
  }
  if (name.normalize() !== folder.normalize()) {
    warn("name_mismatch", `The name "${name}" differs from the folder's, "${folder}".`);
  }
  return name;
}

function toolsFrom(tools: unknown, warn: Warn): string[] {
  const written = [tools ?? []].flat().join(",");
  // A tool's pattern, as in Bash(git add:*), may hold spaces and commas.
  const tool = /[^\s,()]+(\([^()]*\))?/g;
  if (Array.isArray(tools) || written.replace(tool, "").includes(",")) {
    warn("allowed_tools", '"allowed-tools" must be one line of names with spaces between them.');
  }
  return Array.isArray(tools) ? tools.map(String) : [...(written.match(tool) ?? [])];
}
