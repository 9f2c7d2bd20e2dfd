import { inline } from "../engineering_workflow/fields.js";
import type { Check } from "./trials.js";

export function resultsPage(checks: readonly Check[]): string {
  const sections = checks.map(({ name, command, exitCode, problem, output }) =>
    [
      `## ${name}: ${problem ? "FAILED" : "passed"}`,
      `${inline(command)} (exit code ${exitCode ?? "none"})`,
      problem && inline(problem),
      output.trim() && output.trimEnd().replace(/^/gm, "    "),
    ]
      .filter(Boolean)
      .join("\n\n"),
  );
  const passed = checks.every(({ problem }) => !problem);
  return `${[`# Test results: ${passed ? "PASSED" : "FAILED"}`, ...sections].join("\n\n")}\n`;
}
