import type { Command } from "commander";
import { SkillError } from "../../core/errors.js";
import type { Duration } from "../../core/time.js";
import { attend } from "../attend.js";
import { count, EXIT, print, printJson, printQueued, printResult, tell } from "../output.js";
import { currentUser, withRuntime } from "../runtime.js";
import { adviceFor, readTyped } from "../values.js";

interface Flags {
  json?: boolean;
  detach?: boolean;
}

const JSON_HELP = "print the result as JSON";
const DETACH_HELP = "leave the run to a worker";

export function addControlCommands(program: Command): void {
  program
    .command("answer")
    .description("answer a waiting run's question, and continue the run")
    .argument("<run>")
    .argument("<value>", "text, yes or no, a number, or JSON")
    .option("--by <name>", "who answers", currentUser())
    .option("--question <id>", "the question that is meant, when several are open")
    .option("--detach", DETACH_HELP)
    .option("--json", JSON_HELP)
    .action((runId: string, text: string, flags: Flags & { by: string; question?: string }) =>
      withRuntime(async (runtime) => {
        const { questions } = await runtime.getRun(runId);
        const question = questions.find(({ id }) => id === (flags.question ?? id));
        const value = readTyped(text, question?.schema ?? {});
        const advice = question && adviceFor(value, question.schema);
        if (advice) throw new SkillError("invalid_answer", advice);
        const options = { by: flags.by, question: flags.question ?? question?.id };
        if (!flags.detach) return attend(runtime, () => runtime.answer(runId, value, options), flags.json);
        await runtime.submitAnswer(runId, value, options);
        printQueued(runId, flags.json);
      }),
    );

  program
    .command("retry")
    .description("continue a failed run from the step that failed")
    .argument("<run>")
    .option("--detach", DETACH_HELP)
    .option("--json", JSON_HELP)
    .action((runId: string, flags: Flags) =>
      withRuntime(async (runtime) => {
        if (!flags.detach) return attend(runtime, () => runtime.retry(runId), flags.json);
        await runtime.submitRetry(runId);
        printQueued(runId, flags.json);
      }),
    );

  program
    .command("cancel")
    .description("cancel a run and its children")
    .argument("<run>")
    .option("--json", JSON_HELP)
    .action((runId: string, flags: Flags) =>
      withRuntime(async (runtime) => {
        const result = await runtime.cancel(runId);
        printResult(result, flags.json);
        if (result.status !== "cancelled") tell("The run had already ended, so nothing was cancelled.");
        process.exitCode = result.status === "cancelled" ? EXIT.success : EXIT.failed;
      }),
    );

  program
    .command("prune")
    .description("delete finished runs; waiting and unfinished ones stay")
    .requiredOption("--older-than <duration>", "the retention period, such as 90d")
    .option("--json", JSON_HELP)
    .action((flags: Flags & { olderThan: Duration }) =>
      withRuntime(async (runtime) => {
        const deleted = await runtime.prune({ olderThan: flags.olderThan });
        return flags.json ? printJson({ deleted }) : print(`Deleted ${count(deleted, "finished run")}.`);
      }),
    );
}
