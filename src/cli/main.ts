#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { addCatalogCommands } from "./commands/catalog.js";
import { addControlCommands } from "./commands/control.js";
import { addDoctorCommand } from "./commands/doctor.js";
import { addGovernanceCommands } from "./commands/governance.js";
import { addInspectCommands } from "./commands/inspect.js";
import { addRunCommand } from "./commands/run.js";
import { addScheduleCommands } from "./commands/schedule.js";
import { addServeCommands } from "./commands/serve.js";
import { addStoreCommands } from "./commands/store.js";
import { addWorkerCommand } from "./commands/worker.js";
import { EXIT, printError } from "./output.js";

const { version } = createRequire(import.meta.url)("skillwright/package.json");

const program = new Command("skillwright")
  .description("Repeatable LLM work: typed skills with fixed steps and durable runs.")
  .version(version)
  .enablePositionalOptions()
  .exitOverride()
  .addHelpText("after", "\nExit codes: 0 success, 1 failed, 2 misuse, 3 waiting for a person.");

for (const addCommands of [
  addRunCommand,
  addInspectCommands,
  addControlCommands,
  addWorkerCommand,
  addScheduleCommands,
  addCatalogCommands,
  addGovernanceCommands,
  addServeCommands,
  addDoctorCommand,
  addStoreCommands,
]) {
  addCommands(program);
}
// Set last, so that the commands don't inherit it.
program.showHelpAfterError("`skillwright --help` lists the commands. To run a skill, use `skillwright run NAME`.");

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.success : EXIT.misuse;
  else printError(error, process.argv.includes("--json"));
}

// A step that timed out, or a skill's open connection, must not keep a finished command alive.
// The short wait is for writes under way, such as tsx's cache.
process.stdout.write("", () => process.stderr.write("", () => setTimeout(() => process.exit(), 100).unref()));
