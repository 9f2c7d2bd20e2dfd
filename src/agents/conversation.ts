import { toJson } from "../core/json.js";
import {
  addUsage,
  type Model,
  type ModelAnswer,
  type ModelFailure,
  type ModelMessage,
  type ModelRequest,
  modelError,
  type Usage,
} from "../core/model.js";
import { wellFormed } from "../model/markers.js";
import { carryOver } from "./compact.js";
import { joined, NOTICES } from "./prompt.js";

const COMPACT_AT = 0.75;

/** What asking the model came to. It is recorded, so a resume takes the same path whatever has changed since. */
export type Turn = { usage: Usage } & (
  | { kind: "reply"; message: Extract<ModelMessage, { role: "assistant" }> }
  | { kind: "dropped"; failure: ModelFailure; notice: string }
  | { kind: "compacted"; skills: string; carried: string }
);

/** What every request starts with. */
export interface Opening extends Pick<ModelRequest, "system" | "tools"> {
  task: string;
}

interface Setting extends Opening {
  model: string;
  contextTokens: number;
  /** The skills that a fresh context must have again. */
  loadedSkills(): string;
  /** For tokens that no turn accounts for, because the turn failed. */
  onWaste(usage: Usage): void;
}

const tokensIn = (value: unknown): number => Buffer.byteLength(toJson(value)) / 4;

/** An agent's context. It only grows, or is replaced whole, since newer models reject edits to earlier turns. */
export class Conversation {
  readonly #model: Model;
  readonly #setting: Setting;
  #messages: ModelMessage[] = [];
  #carried = "";
  #tokens = 0;

  constructor(model: Model, setting: Setting) {
    this.#model = model;
    this.#setting = setting;
    this.#begin(setting.task);
  }

  add(message: ModelMessage): void {
    this.#messages.push(message);
    this.#tokens += tokensIn(message);
  }

  apply(turn: Turn): void {
    if (turn.kind === "reply") {
      this.add(turn.message);
      // The estimate stands in for a server that counts no tokens, or only those it hadn't cached.
      this.#tokens = Math.max(this.#tokens, turn.usage.inputTokens + turn.usage.outputTokens);
    } else if (turn.kind === "dropped") {
      this.add({ role: "user", text: turn.notice });
    } else {
      this.#carried = turn.carried;
      this.#begin(joined(turn.skills, this.#setting.task, turn.carried));
    }
  }

  /** Asks for the next reply, or for a summary if the context is full. It changes nothing. */
  async next(signal: AbortSignal): Promise<Turn> {
    const { model, system, tools, task, contextTokens } = this.#setting;
    let usage = addUsage();
    const generate = async (request: Pick<ModelRequest, "system" | "messages" | "tools">) => {
      const reply: ModelAnswer | ModelFailure = await this.#model.generate({
        purpose: "agent",
        model,
        signal,
        ...request,
      });
      usage = addUsage(usage, reply.usage);
      return reply;
    };
    const fail = (failure: ModelFailure): never => {
      this.#setting.onWaste(usage);
      throw modelError(failure);
    };

    const canCompact = this.#messages.some(({ role }) => role === "assistant");
    if (!canCompact || this.#tokens < contextTokens * COMPACT_AT) {
      const reply = await generate({ system, tools, messages: [...this.#messages] });
      if (reply.ok) {
        const { text, toolCalls, native } = reply;
        return { kind: "reply", message: { role: "assistant", text, toolCalls, native }, usage };
      }
      if (reply.code === "cut_off" || reply.code === "invalid_answer") {
        return { kind: "dropped", failure: reply, notice: NOTICES[reply.code], usage };
      }
      if (reply.code !== "context_full" || !canCompact) return fail(reply);
    }
    const carried = await carryOver({
      task,
      earlier: this.#carried,
      turns: this.#messages.slice(1),
      contextTokens,
      ask: (role, text) => generate({ system: role, messages: [{ role: "user", text }] }),
    });
    if (typeof carried !== "string") return fail(carried);
    return { kind: "compacted", skills: wellFormed(this.#setting.loadedSkills()), carried, usage };
  }

  #begin(text: string): void {
    this.#messages = [];
    this.#tokens = tokensIn([this.#setting.system, this.#setting.tools]);
    this.add({ role: "user", text });
  }
}
