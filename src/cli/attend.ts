import { createInterface } from "node:readline/promises";
import { SkillError } from "../core/errors.js";
import { toJson } from "../core/json.js";
import type { Question, RunResult } from "../core/result.js";
import type { JsonSchema } from "../core/schema.js";
import type { Runtime } from "../runtime.js";
import { formatDuration, printResult, tell } from "./output.js";
import { currentUser } from "./runtime.js";
import { adviceFor, readTyped, typesOf } from "./values.js";

/** Sees a run through: on a terminal it shows progress and asks questions on the spot. Then it prints the result. */
export async function attend(
  runtime: Runtime,
  begin: () => Promise<RunResult>,
  json: boolean | undefined,
): Promise<void> {
  if (process.stderr.isTTY) showProgress(runtime);
  let result = await begin();
  while (result.status === "need_human_input" && process.stdin.isTTY && process.stderr.isTTY && !json) {
    const value = await prompt(result.question);
    if (value === undefined) {
      tell("");
      break;
    }
    const advice = adviceFor(value, result.question.schema);
    if (advice) {
      tell(advice);
      continue;
    }
    try {
      result = await runtime.answer(result.runId, value, { by: currentUser(), question: result.question.id });
    } catch (error) {
      if (!(error instanceof SkillError) || error.code !== "invalid_answer") throw error;
      tell(error.message);
    }
  }
  printResult(result, json);
}

function showProgress(runtime: Runtime): void {
  const marks = { done: "✓", stopped: "■", sent_back: "↩", failed: "✗" };
  const clearLine = (): boolean => process.stderr.write("\r\x1b[K");
  runtime.subscribe((event) => {
    clearLine();
    const label = (step: string): string => (event.runId === event.rootId ? step : `  ${event.skill}: ${step}`);
    if (event.type === "step_started") {
      process.stderr.write(`… ${label(event.step)}${event.attempt > 1 ? ` (try ${event.attempt})` : ""}`);
    } else if (event.type === "step_finished") {
      tell(`${marks[event.status]} ${label(event.step)}  ${formatDuration(event.durationMs)}`);
    }
  });
}

/** Gives undefined if the person closes the input, which leaves the run waiting. */
export async function prompt({ text, schema }: Pick<Question, "text" | "schema">): Promise<unknown> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<undefined>((resolve) => terminal.once("close", () => resolve(undefined)));
  const read = (label: string, field: JsonSchema): Promise<string | undefined> =>
    Promise.race([terminal.question(`${label}[${hint(field)}] > `).catch(() => undefined), closed]);
  tell(text);
  try {
    if (!schema.properties) {
      const typed = await read("", schema);
      return typed === undefined ? undefined : readTyped(typed, schema);
    }
    const answer: Record<string, unknown> = {};
    for (const [name, field] of Object.entries(schema.properties as Record<string, JsonSchema>)) {
      const typed = await read(`${field.description ?? name} `.replace(/\p{Cc}/gu, " "), field);
      if (typed === undefined) return undefined;
      if (typed !== "") answer[name] = readTyped(typed, field);
    }
    return answer;
  } finally {
    terminal.close();
  }
}

function hint(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.map((choice) => toJson(choice).replace(/^"|"$/g, "")).join("/");
  return typesOf(schema).join(" or ").replace("boolean", "y/n").replace("string", "text") || "JSON";
}
