import { type Command, Option } from "commander";
import { listChoices, SkillError } from "../../core/errors.js";
import { toJson } from "../../core/json.js";
import type { RunFilter, RunSummary } from "../../core/records.js";
import type { RunReport, StepReport } from "../../engine/report.js";
import type { Runtime } from "../../runtime.js";
import {
  artifactLines,
  errorLine,
  formatDuration,
  formatTime,
  print,
  printJson,
  riskLine,
  shorten,
  table,
  tell,
} from "../output.js";
import { withRuntime } from "../runtime.js";
import { wholeNumber } from "../values.js";

const STATUSES = ["queued", "running", "need_human_input", "success", "failed", "cancelled"];
const MOST_CHILDREN_SHOWN = 25;

export function addInspectCommands(program: Command): void {
  program
    .command("runs")
    .description("list runs, newest first")
    .option("--skill <name>", "only this skill's")
    .addOption(new Option("--status <status>", "only those with this status").choices(STATUSES))
    .option("--tenant <tenant>", "only this tenant's")
    .option("--before <run>", "only those older than this run, for paging")
    .option("--limit <runs>", "how many, up to 1000", wholeNumber, 20)
    .option("--json", "print JSON")
    .action(({ json, ...filter }: RunFilter & { json?: boolean }) =>
      withRuntime(async (runtime) => {
        const runs = await runtime.listRuns(filter);
        if (json) return printJson(runs);
        if (runs.length === 0) return tell("No runs.");
        const toRow = (run: RunSummary): string[] => [
          run.id,
          run.skill,
          run.status,
          formatTime(run.createdAt),
          run.trigger.kind,
        ];
        print(table([["RUN", "SKILL", "STATUS", "STARTED", "TRIGGER"], ...runs.map(toRow)]));
      }),
    );

  program
    .command("show")
    .description("print a run's execution report")
    .argument("<run>")
    .option("--outputs", "include each step's output")
    .option("--file <name>", "print a file that the run attached, instead")
    .option("--json", "print JSON")
    .action((runId: string, { json, outputs, file }: { json?: boolean; outputs?: boolean; file?: string }) =>
      withRuntime(async (runtime) => {
        const report = await runtime.getRun(runId, { outputs });
        if (file === undefined)
          return json ? printJson(report) : print((await reportLines(runtime, report)).join("\n"));
        const content = await runtime.readFile(runId, file);
        const names = listChoices(report.files.map(({ name }) => name));
        if (!content) throw new SkillError("unknown_file", `Run ${runId} has no file "${file}". Files: ${names}.`);
        process.stdout.write(content);
      }),
    );
}

async function reportLines(runtime: Runtime, report: RunReport): Promise<string[]> {
  const { trigger, figures } = report;
  const facts: [string, string | number | undefined][] = [
    ["Run", report.runId],
    ["Skill", `${report.skill}, version ${report.version}`],
    ["Status", report.status + (report.currentStep ? `, at ${report.currentStep}` : "")],
    ["Held", report.held],
    [
      "Trigger",
      [trigger.kind, trigger.slot && `slot ${trigger.slot}`, trigger.detail && shorten(toJson(trigger.detail), 400)]
        .filter(Boolean)
        .join(", "),
    ],
    ["Parent", report.parentId],
    ["Tenant", report.tenant],
    ["Key", report.key],
    ["Started", formatTime(report.createdAt)],
    ["Finished", report.finishedAt && formatTime(report.finishedAt)],
    ["Tokens", figures.tokens || undefined],
    ["Input", shorten(toJson(report.input), 300)],
  ];
  const artifacts = artifactLines(report.artifacts);
  return [
    table(facts.filter((fact): fact is [string, string] => fact[1] !== undefined)),
    "",
    "Steps",
    ...stepLines(report.steps),
    ...(report.children.length > 0 ? ["", "Children", ...(await treeLines(runtime, report.children, "  "))] : []),
    ...(artifacts.length > 0 ? ["", "Artifacts", ...artifacts] : []),
    "",
    ...report.files.map(
      ({ name, bytes }) => `File ${name}, ${bytes} bytes: skillwright show ${report.runId} --file ${name}`,
    ),
    ...report.lessons.map(({ id, text }) => `Lesson ${id}: ${text}`),
    ...report.risks.map(riskLine),
    ...report.questions.map(({ id, text }) => `Question ${id}: ${text}`),
    ...(report.error ? [errorLine(report.error)] : []),
  ];
}

function stepLines(steps: StepReport[]): string[] {
  const heads = table(steps.map((step) => [step.name, step.status, formatDuration(step.durationMs)])).split("\n");
  return steps.flatMap((step, index) => [`  ${heads[index]}`, ...detailLines(step).map((line) => `      ${line}`)]);
}

function detailLines({ decision, question, agent, usage, errors = [], findings = [], ...step }: StepReport): string[] {
  const lines = errors.map(({ code, message }, index) => `try ${index + 1} failed, ${code}: ${message}`);
  if (decision) {
    const temperature = decision.temperature === null ? "no temperature sent" : `temperature ${decision.temperature}`;
    const basis = {
      model: `${decision.model}, ${temperature}`,
      memory: `recalled from run ${decision.recalledFrom}, with no model call`,
      fallback: "the fallback rule",
      person: "a person",
    };
    lines.push(
      `decided ${shorten(toJson(decision.answer), 300)} (${basis[decision.source]})`,
      `because: ${decision.reason}`,
    );
  }
  if (agent) lines.push(`agent ${agent.model}: ${agent.turns} turns, ${agent.toolCalls} tool calls`);
  if (usage && usage.inputTokens > 0) lines.push(`tokens: ${usage.inputTokens} in, ${usage.outputTokens} out`);
  if (question)
    lines.push(
      `asked: ${shorten(question.text, 300)}`,
      `${question.by} answered ${toJson(question.value)} at ${formatTime(question.at)}`,
    );
  if ("output" in step) lines.push(`output: ${shorten(toJson(step.output), 2000)}`);
  return [...lines, ...findings.map((finding) => `finding: ${shorten(finding, 300)}`)];
}

async function treeLines(runtime: Runtime, runs: RunSummary[], indent: string): Promise<string[]> {
  const lines: string[] = [];
  for (const run of runs.slice(0, MOST_CHILDREN_SHOWN)) {
    const below = (await runtime.listRuns({ parentId: run.id, limit: 1000 })).reverse();
    lines.push(`${indent}${run.id}  ${run.skill}  ${run.status}`, ...(await treeLines(runtime, below, `${indent}  `)));
  }
  if (runs.length > MOST_CHILDREN_SHOWN) lines.push(`${indent}and ${runs.length - MOST_CHILDREN_SHOWN} more`);
  return lines;
}
