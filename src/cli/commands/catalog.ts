import { type Command, Option } from "commander";
import { wholeNumber } from "../values.js";

const skills = () => import("../catalog-actions.js");
const routing = () => import("../routing-actions.js");

export function addCatalogCommands(program: Command): void {
  program
    .command("list")
    .description("list the project's skills and the bundled ones")
    .option("--profile <name>", "only those that this profile of index/policy.yaml allows")
    .option("--json", "print them as JSON")
    .action(async (flags) => (await skills()).list(flags));
  program
    .command("new")
    .description("make a skill, with its test and its trigger tests")
    .argument("<name>")
    .action(async (name) => (await skills()).create(name));
  program
    .command("sync")
    .description("write index/skills.yaml and the name-to-type map from the skills")
    .option("--check", "write nothing, and fail if they are out of date")
    .option("--json", "print the outcome as JSON")
    .action(async (flags) => (await skills()).syncIndex(flags));
  program
    .command("route")
    .description("pick the skill that fits a request, or none")
    .argument("<request...>")
    .option("--run", "also fill its input from the request, and run it")
    .option("--input <json>", "with --run: fields that you know")
    .option("--keep", "with --run: keep the request as an example, if the run succeeds")
    .option("--profile <name>", "choose among the skills that this profile allows")
    .option("--json", "print the result as JSON")
    .action(async (words, flags) => (await routing()).route(words.join(" "), flags));
  program
    .command("examples")
    .description("have the model draft example requests for a skill")
    .argument("<name>")
    .option("--count <n>", "how many", wholeNumber, 10)
    .option("--keep", "add them to index/policy.yaml, marked as model-written")
    .addOption(new Option("--add <request...>", "add your own instead").conflicts("keep"))
    .option("--json", "print them as JSON")
    .action(async (name, flags) => (await routing()).examples(name, flags));
  (program.commands.find((command) => command.name() === "eval") ?? program.command("eval"))
    .description("test how skills are chosen and how they decide")
    .command("triggers")
    .description("run each skill's triggers.json through the router")
    .argument("[names...]", "default: the project's skills")
    .addOption(
      new Option("--stage <stage>", "default: model, if there are credentials").choices(["shortlist", "model"]),
    )
    .option("--json", "print the report as JSON")
    .action(async (names, flags) => (await routing()).evalTriggers(names, flags));
  program
    .command("validate")
    .description("check SKILL.md folders strictly against the Agent Skills format")
    .argument("[paths...]", "default: the project's")
    .option("--json", "print the findings as JSON")
    .action(async (paths, flags) => (await skills()).validate(paths, flags));
  program
    .command("export")
    .description("write a class as a SKILL.md folder, for Claude Code and similar clients")
    .argument("<name>")
    .option("--out <dir>", "the folder to put it in (default: the project's .claude/skills)")
    .option("--name <name>", "its name there (default: its own, with hyphens)")
    .action(async (name, flags) => (await skills()).exportClass(name, flags));
}
