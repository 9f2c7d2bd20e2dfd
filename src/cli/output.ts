import { SkillError } from "../core/errors.js";
import { toJson } from "../core/json.js";
import type { Question, Risk, RunError, RunResult } from "../core/result.js";

export const EXIT = { success: 0, failed: 1, misuse: 2, waiting: 3 } as const;

const LONGEST_ARTIFACT = 200;

/** Users' text must not drive the terminal, so control characters are shown instead of sent. */
const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");

/** A result, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** Progress or advice, on stderr. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${toJson(value, process.stdout.isTTY ? 2 : 0)}\n`);
}

/** Lines up rows of cells. The first row is usually the header. */
export function table(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map((cell) => String(cell).replace(/\s*\n\s*/g, " ")));
  const width = (cell: string): number =>
    cell.length + (cell.match(/[\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60]/gu)?.length ?? 0);
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, width(cell));
  }
  const pad = (cell: string, column: number): string => cell + " ".repeat((widths[column] ?? 0) - width(cell));
  return cells.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

export const formatTime = (time: Date | number): string =>
  `${new Date(time).toISOString().slice(0, 19).replace("T", " ")}Z`;

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
  return milliseconds < 120_000 ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.round(milliseconds / 60_000)} min`;
}

export const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;

export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

export function artifactLines(artifacts: Record<string, unknown>): string[] {
  return Object.entries(artifacts)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `  ${name}: ${inBrief(value)}`);
}

/** Cut-off JSON tells a reader less than its size does. */
function inBrief(value: unknown): string {
  const text = (typeof value === "string" ? value : toJson(value)).replace(/\s+/g, " ");
  if (text.length <= LONGEST_ARTIFACT || typeof value === "string" || !/^[[{]/.test(text)) {
    return shorten(text, LONGEST_ARTIFACT);
  }
  const size = Object.keys(JSON.parse(text)).length;
  return `(${count(size, text.startsWith("[") ? "item" : "field")}; see --json)`;
}

export const riskLine = ({ severity, code, message }: Risk): string => `Risk (${severity}) ${code}: ${message}`;

export function errorLine({ code, message, step, at }: RunError): string {
  const place = [step && `in the step ${step}`, at && `at ${at}`].filter(Boolean).join(", ");
  return `Error ${code}: ${message}${place && `\n  ${place}`}`;
}

function howToAnswer(runId: string, { schema }: Question): string {
  const command = `Answer with: npx skillwright answer ${runId}`;
  return schema.type === "boolean" ? `${command} yes (or no)` : `${command} VALUE\nVALUE must fit ${toJson(schema)}`;
}

/** Prints a run's result, and sets the exit code by its status. */
export function printResult(result: RunResult, json: boolean | undefined): void {
  const { status, runId, artifacts, risks } = result;
  process.exitCode = status === "success" ? EXIT.success : status === "need_human_input" ? EXIT.waiting : EXIT.failed;
  if (json) {
    printJson(result);
    return;
  }
  const lines = [`Run ${runId}: ${status}`, ...artifactLines(artifacts), ...risks.map(riskLine)];
  if (status === "failed") lines.push(errorLine(result.error));
  if (status === "need_human_input") lines.push(result.question.text, howToAnswer(runId, result.question));
  print(lines.join("\n"));
}

export const printQueued = (runId: string, json: boolean | undefined): void =>
  json ? printJson({ runId, status: "queued" }) : print(`Run ${runId} is queued for a worker.`);

export function printError(error: unknown, json: boolean): void {
  if (!(error instanceof SkillError)) {
    tell(error instanceof Error ? (error.stack ?? error.message) : String(error));
    process.exitCode = EXIT.failed;
    return;
  }
  const { code, message } = error;
  tell(`Error ${code}: ${message}`);
  if (json) printJson({ error: { code, message } });
  process.exitCode = code.startsWith("store_") ? EXIT.failed : EXIT.misuse;
}
