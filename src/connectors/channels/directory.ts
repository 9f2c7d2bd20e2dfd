import { join } from "node:path";
import { z } from "zod";
import { plainWords, YamlFile } from "../../config/yaml-file.js";
import type { Services } from "../../core/context.js";
import { listChoices, messageOf, SkillError } from "../../core/errors.js";
import { describeIssues } from "../../core/schema.js";
import type { Channel, CustomChannel } from "./channel.js";
import { chatChannel } from "./chat.js";
import { channelSchema, type Settings } from "./settings.js";
import { webhookChannel } from "./webhook.js";

const fileSchema = z.strictObject({ channels: z.record(z.string(), z.unknown()).nullish() });

export interface ChannelSources {
  projectDir?: string;
  services?: Services;
}

/** The named channels: those of `services.channels`, then those of index/channels.yaml. */
export class ChannelDirectory {
  readonly #given: Record<string, unknown>;
  readonly #projectDir: string | undefined;
  #read: { file: YamlFile; names: string[] } | undefined;

  constructor({ projectDir, services }: ChannelSources) {
    this.#given = services?.channels ?? {};
    this.#projectDir = projectDir;
  }

  names(): string[] {
    return [...new Set([...Object.keys(this.#given), ...(this.#inFile()?.names ?? [])])];
  }

  /** Only this channel's settings are checked, so another's missing variable doesn't stop it. */
  async open(name: string): Promise<Channel> {
    if (Object.hasOwn(this.#given, name)) return fromCode(name, this.#given[name]);
    const { file, names } = this.#inFile() ?? {};
    if (file && names?.includes(name))
      return build(file.check(channelSchema, { at: ["channels", name], env: process.env }));
    const where = file ? "index/channels.yaml" : "services.channels";
    const message = `There is no channel named "${name}" in ${where}. Channels: ${listChoices(this.names())}.`;
    throw new SkillError("unknown_channel", message);
  }

  #inFile(): { file: YamlFile; names: string[] } | undefined {
    if (this.#projectDir && !this.#read) {
      const file = new YamlFile(join(this.#projectDir, "index", "channels.yaml"));
      this.#read = { file, names: Object.keys(file.check(fileSchema).channels ?? {}) };
    }
    return this.#read;
  }
}

async function build(settings: Settings): Promise<Channel> {
  if (settings.type === "email") return (await import("./email.js")).emailChannel(settings);
  return settings.type === "webhook" ? webhookChannel(settings) : chatChannel(settings);
}

async function fromCode(name: string, given: unknown): Promise<Channel> {
  const custom = given as CustomChannel | undefined;
  if (typeof custom?.send !== "function") {
    const parsed = channelSchema.safeParse(given, { error: plainWords });
    if (parsed.success) return build(parsed.data);
    throw new SkillError("invalid_config", `services.channels.${name}: ${describeIssues(parsed.error)}`);
  }
  return {
    type: "custom",
    secrets: [],
    deduplicates: custom.deduplicates,
    async send({ message, id, signal }) {
      try {
        await custom.send(message, { id, signal });
        return { status: "sent" };
      } catch (error) {
        return { status: signal.aborted ? "unknown" : "failed", problem: messageOf(error) };
      }
    },
  };
}
