import { readFileSync } from "node:fs";
import { Command, Option } from "commander";
import { messageOf, SkillError } from "../../core/errors.js";
import type { JsonSchema } from "../../core/schema.js";
import type { SkillDescription } from "../../engine/describe.js";
import { attend } from "../attend.js";
import { print, printJson } from "../output.js";
import { interruptibly, withRuntime } from "../runtime.js";
import { parseJson, readTyped, typesOf } from "../values.js";

interface RunFlags {
  input?: string;
  json?: boolean;
  key?: string;
  tenant?: string;
  skillVersion?: string;
  workspace?: string;
  detach?: boolean;
}

export function addRunCommand(program: Command): void {
  // The flags depend on the skill, so they are parsed once it is known.
  withRunFlags(program.command("run"))
    .description("run a skill; `run NAME --help` lists its flags")
    .argument("<name>")
    .argument("[flags...]")
    .passThroughOptions()
    .action((name: string, args: string[], earlierFlags: RunFlags) => run(name, args, earlierFlags));
}

function withRunFlags(command: Command): Command {
  return command
    .option("--input <json>", "the input as JSON, @FILE to read it from a file, or - for standard input")
    .option("--json", "print the result as JSON")
    .option("--key <key>", "the same key means the same run")
    .option("--tenant <tenant>", "whose run it is")
    .option("--skill-version <version>", "pin a version of the skill")
    .option("--workspace <run>", "pick up an earlier run's workspace")
    .option("--detach", "leave the run to a worker, and print its id");
}

function run(name: string, args: string[], earlierFlags: RunFlags): Promise<void> {
  return withRuntime(async (runtime) => {
    const pinned = withRunFlags(new Command().exitOverride());
    pinned.parseOptions(args);
    const skill = await runtime.describeSkill(name, pinned.opts().skillVersion ?? earlierFlags.skillVersion);
    const { fields, required, ...laterFlags } = parseFlags(skill, args);
    const {
      json,
      detach,
      key,
      tenant,
      workspace,
      skillVersion: version,
      ...flags
    } = { ...earlierFlags, ...laterFlags };
    const given = flags.input === undefined ? {} : readInput(flags.input);
    const input = Object.keys(fields).length > 0 ? { ...(given as object), ...fields } : given;
    const ctx = { input, key, tenant, version, workspace, trigger: { kind: "cli" } };
    const nameMissingFlags = (error: unknown): never => {
      const missing = [...required].filter(([field]) => !(field in Object(input))).map(([, flag]) => flag);
      if (!(error instanceof SkillError) || error.code !== "invalid_input" || missing.length === 0) throw error;
      throw new SkillError("invalid_input", `${name} needs ${missing.join(" and ")}. ${helpHint(name)}`);
    };

    if (detach) {
      const started = await runtime.startSkill(name, ctx).catch(nameMissingFlags);
      return json ? printJson(started) : print(started.runId);
    }
    const begin = () => interruptibly((signal) => runtime.runSkill(name, { ...ctx, signal }));
    await attend(runtime, begin, json).catch(nameMissingFlags);
  });
}

function readInput(text: string): unknown {
  if (text !== "-" && !text.startsWith("@")) return parseJson(text, "--input");
  let bytes: Buffer;
  try {
    bytes = readFileSync(text === "-" ? 0 : text.slice(1));
  } catch (error) {
    throw new SkillError("invalid_input", `--input cannot be read: ${messageOf(error)}`);
  }
  return parseJson(new TextDecoder().decode(bytes), `--input ${text}`);
}

const helpHint = (name: string): string => `\`skillwright run ${name} --help\` lists its flags.`;

interface SkillFlags extends RunFlags {
  fields: Record<string, unknown>;
  /** The flag of each field that the input must have. */
  required: Map<string, string>;
}

function parseFlags(skill: SkillDescription, args: string[]): SkillFlags {
  const command = withRunFlags(new Command(`skillwright run ${skill.name}`))
    .description(skill.description)
    .showHelpAfterError(helpHint(skill.name))
    .exitOverride();
  const taken = new Set(["--help", ...command.options.map((option) => option.long)]);
  const fields: Record<string, unknown> = {};
  const required = new Map<string, string>();
  for (const [field, schema] of Object.entries((skill.input.properties ?? {}) as Record<string, JsonSchema>)) {
    const kebab = field
      .replace(/([a-z\d])([A-Z])/g, "$1-$2")
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "")
      .toLowerCase();
    // Commander reads --no-x as the negation of --x.
    const flag = taken.has(`--${kebab}`) || kebab.startsWith("no-") ? `--input-${kebab}` : `--${kebab}`;
    if (taken.has(flag)) continue;
    taken.add(flag);
    const types = typesOf(schema);
    const placeholder = types.includes("boolean")
      ? "[true|false]"
      : `<${schema.enum?.join("|") ?? (types.join("|") || "value")}>`;
    if (skill.input.required?.includes(field)) required.set(field, flag);
    const need = required.has(field) ? "(required)" : "";
    const preset = schema.default === undefined ? "" : `(default: ${JSON.stringify(schema.default)})`;
    const help = [schema.description, schema.type === "array" ? "(repeatable)" : "", need, preset]
      .filter(Boolean)
      .join(" ");
    const option = new Option(`${flag} ${placeholder}`, help || field).helpGroup("Input:");
    command.addOption(option).on(`option:${option.name()}`, (text: string | null) => {
      fields[field] = readField(text ?? "true", schema, fields[field]);
    });
  }
  return { ...command.parse(args, { from: "user" }).opts<RunFlags>(), fields, required };
}

function readField(text: string, schema: JsonSchema, earlier: unknown): unknown {
  const value = readTyped(text, schema);
  if (schema.type !== "array" || Array.isArray(value)) return value;
  return [...((earlier as unknown[] | undefined) ?? []), readTyped(text, (schema.items ?? {}) as JsonSchema)];
}
