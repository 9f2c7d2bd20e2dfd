import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Command, Option } from "commander";
import { print, printJson, table, tell } from "../output.js";

export function addStoreCommands(program: Command): void {
  program
    .command("store")
    .description("move a store to Postgres")
    .command("copy")
    .description("copy a SQLite store, waiting runs included, into an empty Postgres store, and check the copy")
    .option("--from <file>", "the SQLite store (default: the project's .skillwright/runs.db)")
    .addOption(new Option("--to <url>", "the postgres:// URL").env("SKILLWRIGHT_STORE").makeOptionMandatory())
    .option("--json", "print the result as JSON")
    .action(async ({ from, to, json }: { from?: string; to: string; json?: boolean }) => {
      const { findProjectDir } = await import("../../catalog/project.js");
      const { copyStore } = await import("../../store/postgres/copy.js");
      const { projectStore } = await import("../../store/open.js");
      const path = from ?? projectStore(findProjectDir(process.cwd()));
      const copied = await copyStore(path, to);
      if (json) printJson({ copied });
      else print(`${table([["TABLE", "ROWS"], ...Object.entries(copied)])}\nEvery row was read back, and matches.`);
      const workspaces = join(dirname(path), "workspaces");
      if (existsSync(workspaces)) {
        tell(
          `Workspaces are not in the store. Move ${workspaces} to a shared disk, and name it in SKILLWRIGHT_WORKSPACES.`,
        );
      }
    });
}
