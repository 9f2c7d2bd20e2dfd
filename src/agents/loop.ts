import { randomUUID } from "node:crypto";
import { z } from "zod";
import { type AgentTask, type Tool, tool } from "../core/agent.js";
import { SkillError } from "../core/errors.js";
import { addUsage, type Model, type ModelFailure, modelError, type ToolCall, type Usage } from "../core/model.js";
import type { StepDetail } from "../core/records.js";
import { Secrets } from "../core/secrets.js";
import { check } from "../model/answer.js";
import { wellFormed } from "../model/markers.js";
import { Conversation, type Opening, type Turn } from "./conversation.js";
import { type Journal, unrecorded } from "./journal.js";
import { limitReached, limitsOf, timedRecorder } from "./limits.js";
import { Outputs } from "./outputs.js";
import { NOTICES, systemPrompt, taskPrompt } from "./prompt.js";
import type { SkillSet } from "./skill-set.js";
import { callTool, describeTools, type ToolResult } from "./tools.js";

const FINISH = "finish";
const MOST_MISSES_IN_A_ROW = 3;

/** `loaded` names the skills in the context once the call is done. */
type CallRecord = ToolResult & { loaded?: string[] };

export type AgentTally = NonNullable<StepDetail["agent"]> & { usage: Usage };

export interface AgentOptions {
  skills?: SkillSet;
  lessons?: readonly string[];
  journal?: Journal;
  /** The start of each tool call's idempotency key. */
  key?: string;
  signal?: AbortSignal;
  /** Kept out of prompts and saved outputs. Default: those of the process environment. */
  secrets?: Pick<Secrets, "hideInData" | "hideInMessage">;
  /** Called as the totals change, replayed calls included. */
  onProgress?(tally: AgentTally): void;
}

/** Runs tools for a model until it gives an answer that fits the schema. A limit or a model's failure throws. */
export async function runAgent<Answer extends z.ZodType>(
  model: Model,
  task: Omit<AgentTask<Answer>, "profile" | "skills" | "requiredSkills">,
  options: AgentOptions = {},
): Promise<AgentTally & { answer: z.output<Answer> }> {
  const { skills, journal = unrecorded(), key = randomUUID() } = options;
  const { secrets = new Secrets().addEnvironment(process.env) } = options;
  const { contextTokens = 200_000 } = model;
  const { maxTurns, maxTokens, timeout } = limitsOf(task);
  const record = timedRecorder(journal, timeout, options.signal);
  const hide = (text: string): string => wellFormed(secrets.hideInData(text));
  const outputs = new Outputs(journal, contextTokens);
  const finish = finishTool(task);
  const tools = [...(task.tools ?? []), ...(skills?.tools ?? []), outputs.tool, finish];
  const name = model.nameFor("agent", task.model);

  const counts = { turns: 0, toolCalls: 0, compactions: 0 };
  let usage = addUsage();
  // Turns in a row that neither used a tool nor gave a valid answer.
  let misses = 0;
  const tally = (): AgentTally => ({ model: name, ...counts, skills: skills?.loaded() ?? [], usage });
  const count = (spent?: Usage): void => {
    usage = addUsage(usage, spent);
    options.onProgress?.(tally());
  };

  const opening: Opening = {
    system: hide(systemPrompt(skills?.prompt, maxTurns, options.lessons)),
    task: hide(taskPrompt(task)),
    tools: describeTools(tools).map((each) => ({ ...each, description: hide(each.description) })),
  };
  const loadedSkills = (): string => hide(skills?.restate() ?? "");
  const begin = (from: Opening): Conversation =>
    new Conversation(model, { ...from, model: name, contextTokens, loadedSkills, onWaste: count });
  let conversation = begin(opening);

  // What throws here is not recorded, so a retry of the step asks again instead of replaying the failure.
  const nextTurn = async (signal: AbortSignal): Promise<Turn & { opening?: Opening }> => {
    if (counts.turns >= maxTurns) throw limitReached("maxTurns", `${maxTurns} turns`);
    if (usage.inputTokens + usage.outputTokens >= maxTokens) throw limitReached("maxTokens", `${maxTokens} tokens`);
    const turn = await conversation.next(signal);
    const miss = misses + 1 >= MOST_MISSES_IN_A_ROW && (await missIn(turn, finish));
    if (!miss) return counts.turns === 0 ? { ...turn, opening } : turn;
    count(turn.usage);
    throw modelError({ ...miss, message: `The agent missed ${misses + 1} turns in a row. ${miss.message}` });
  };

  const runCall = async (call: ToolCall, id: string, signal: AbortSignal): Promise<CallRecord> => {
    const { text, isError } = await callTool(tools, call, { signal, idempotencyKey: `${key}:${id}` });
    const hidden = isError ? secrets.hideInMessage(text) : secrets.hideInData(text);
    if (call.name === "load_skills" && skills) return { text: wellFormed(hidden), isError, loaded: skills.loaded() };
    return { text: wellFormed(await outputs.shorten(`output-${id}`, hidden)), isError };
  };

  for (let number = 1; ; number++) {
    const turn = await record(`${number}`, nextTurn);
    // A resumed step builds its task again, perhaps from files or a clock that have moved on.
    if (turn.opening) conversation = begin(turn.opening);
    conversation.apply(turn);
    counts[turn.kind === "compacted" ? "compactions" : "turns"]++;
    count(turn.usage);
    if (turn.kind === "compacted") continue;
    const calls = (turn.kind === "reply" && turn.message.toolCalls) || [];
    misses = calls.some((call) => call.name !== FINISH) ? 0 : misses + 1;

    const results: (ToolResult & { id: string })[] = [];
    for (const [index, call] of calls.entries()) {
      const id = `${number}-${index + 1}`;
      const isLast = index === calls.length - 1;
      const { loaded, ...result } = await record<CallRecord>(id, async (signal) => {
        const premature = call.name === FINISH && (!isLast || results.some(({ isError }) => isError));
        const made = premature ? { text: NOTICES.premature, isError: true } : await runCall(call, id, signal);
        return isLast && counts.turns === maxTurns - 1 ? { ...made, text: `${made.text}\n${NOTICES.lastTurn}` } : made;
      });
      if (call.name === FINISH && !result.isError) {
        const accepted = await check(finish.input, call.input);
        if (!accepted.ok) throw modelError(invalid(`The recorded answer no longer fits: ${accepted.problem}.`));
        return { ...tally(), answer: accepted.value.answer as z.output<Answer> };
      }
      if (loaded) skills?.markLoaded(loaded);
      if (call.name !== FINISH) counts.toolCalls++;
      count();
      results.push({ id: call.id, ...result });
    }
    if (results.length > 0) conversation.add({ role: "tool", results });
    else if (turn.kind === "reply") conversation.add({ role: "user", text: NOTICES.no_call });
  }
}

const invalid = (message: string): ModelFailure => ({ ok: false, code: "invalid_answer", message });

/** Why a turn got nowhere, if it did. */
async function missIn(turn: Turn, finish: Tool): Promise<ModelFailure | undefined> {
  if (turn.kind !== "reply") return turn.kind === "dropped" ? turn.failure : undefined;
  const { text, toolCalls = [] } = turn.message;
  if (toolCalls.length === 0) return invalid(`It called no tool, and said: ${text.slice(0, 300)}`);
  if (toolCalls.some(({ name }) => name !== FINISH)) return undefined;
  const answer = await check(finish.input, toolCalls.at(-1)?.input);
  return answer.ok ? undefined : invalid(`Its answer is invalid: ${answer.problem}.`);
}

// The answer comes through a tool because few local servers can combine tools with structured output.
function finishTool({ task, answer }: AgentTask): Tool<z.ZodType<{ answer: unknown }>> {
  if (typeof task !== "string" || !task.trim() || typeof answer?.safeParse !== "function") {
    throw new SkillError("invalid_agent", "An agent needs a `task` in words, and a zod schema as its `answer`.");
  }
  return tool({
    name: FINISH,
    description: "Ends the task with your answer.",
    input: z.object({ answer }),
    run: () => "Accepted.",
  });
}
