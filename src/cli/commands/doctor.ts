import { type Command, Option } from "commander";
import type { TaskOptions } from "../../connectors/index.js";
import type { Diagnosis } from "../doctor/index.js";
import { EXIT, print, printJson, table } from "../output.js";

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("check the model, store, skills, schedules, sources and channels, and change nothing")
    .argument("[file]", "a tracker's export, to show how its columns and statuses are understood")
    .addOption(new Option("--date-order <order>", "how to read 03/04/2026 in the file").choices(["dmy", "mdy", "ymd"]))
    .option("--json", "print the findings as JSON")
    .action(async (file: string | undefined, { json, ...options }: TaskOptions & { json?: boolean }) => {
      const [{ findProjectDir }, { diagnose }] = await Promise.all([
        import("../../catalog/project.js"),
        import("../doctor/index.js"),
      ]);
      const diagnosis = await diagnose(findProjectDir(process.cwd()), file, options);
      process.exitCode = diagnosis.ok ? EXIT.success : EXIT.failed;
      if (json) printJson(diagnosis);
      else print(describe(diagnosis));
    });
}

function describe({ findings, file }: Diagnosis): string {
  const checks = table(
    findings.map(({ status, area, name, message }) => [status, name ? `${area}: ${name}` : area, message]),
  );
  if (!file) return checks;
  const { columns, statuses } = file.mapping;
  return [
    checks,
    table([["FIELD", "COLUMN"], ...Object.entries(columns).map(([field, names]) => [field, names.join(", ")])]),
    table([
      ["STATUS", "TAKEN FOR", "DECIDED BY", "TASKS"],
      ...statuses.map(({ status, state, by, count }) => [status, state, by, count]),
    ]),
    ...file.notes.map(({ kind, count, examples }) => `Note ${kind} (${count}): ${examples.join(", ")}`),
  ].join("\n\n");
}
