import { join, relative } from "node:path";
import { findFolders, isInstructions } from "../catalog/folders.js";
import { findProjectDir, projectCatalog } from "../catalog/project.js";
import type { Diagnostic } from "../core/diagnostic.js";
import { count, EXIT, print, printJson, shorten, table, tell } from "./output.js";

const MOST_PROBLEMS = 30;

const projectDir = (): string => findProjectDir(process.cwd());
const shown = (path: string): string => relative("", path) || ".";
const isError = ({ level }: Diagnostic): boolean => level === "error";

function problemLine({ level, code, path, message }: Diagnostic): string {
  const namesItsFile = ["invalid_skill", "invalid_config", "duplicate_skill", "stale_index"].includes(code);
  return `${level === "error" ? "Error" : "Warning"} ${code}: ${namesItsFile ? "" : `${shown(path)}: `}${message}`;
}

export function tellProblems(problems: readonly Diagnostic[]): void {
  const warnings = problems.filter((problem) => !isError(problem));
  for (const problem of [...warnings.slice(0, MOST_PROBLEMS), ...problems.filter(isError)]) tell(problemLine(problem));
  if (warnings.length > MOST_PROBLEMS) tell(`\`skillwright sync --json\` gives all ${warnings.length} warnings.`);
}

export async function list({ profile, json }: { profile?: string; json?: boolean }): Promise<void> {
  const catalog = await projectCatalog(projectDir());
  const entries = await catalog.entries(profile);
  const rows = entries.map(({ name, version, kind, bundled, description }) => [
    name,
    version,
    bundled ? `${kind}, bundled` : kind,
    shorten(description, 80),
  ]);
  if (json) printJson(entries);
  else print(table([["NAME", "VERSION", "KIND", "DESCRIPTION"], ...rows]));
  tellProblems(await catalog.problems());
}

export async function syncIndex({ check, json }: { check?: boolean; json?: boolean }): Promise<void> {
  const { sync } = await import("../catalog/sync.js");
  const report = await sync(projectDir(), { check });
  const files = report.changed.map(shown).join(" and ");
  const outcome = check ? `Out of date: ${files}. Run \`skillwright sync\`.` : `Wrote ${files}.`;
  if (json) printJson(report);
  else {
    tellProblems(report.problems);
    print(`${count(report.skills, "skill")}. ${files ? outcome : "The index is up to date."}`);
  }
  if ((check && files) || report.problems.some(isError)) process.exitCode = EXIT.failed;
}

export async function create(name: string): Promise<void> {
  const [{ scaffold }, { sync }] = await Promise.all([import("../catalog/scaffold.js"), import("../catalog/sync.js")]);
  const entries = await (await projectCatalog(projectDir())).entries();
  const { files, testCommand } = scaffold(projectDir(), name);
  if (entries.some((entry) => entry.bundled && entry.name === name)) {
    tell(`Warning: in this project, ${name} now takes the place of the bundled skill of that name.`);
  }
  const { changed, problems } = await sync(projectDir());
  tellProblems(problems);
  const next = [
    `npx skillwright run ${name} --text "Nobody can log in."`,
    testCommand,
    `npx skillwright eval triggers ${name}`,
  ];
  print(
    [
      ...[...files, ...changed].map((file) => `Wrote ${shown(file)}`),
      "",
      "Try:",
      ...next.map((line) => `  ${line}`),
    ].join("\n"),
  );
}

export async function validate(paths: string[], { json }: { json?: boolean }): Promise<void> {
  const { skillFoldersAt, validateSkillFolder } = await import("../agent-skills/validate.js");
  const own = (): string[] =>
    findFolders(projectDir()).flatMap(({ dir, sources }) => (sources.some(isInstructions) ? dir : []));
  const dirs = paths.length > 0 ? paths.flatMap(skillFoldersAt) : own();
  const findings = dirs.map(validateSkillFolder);
  const diagnostics = findings.flat();
  const invalid = findings.filter((found) => found.some(isError)).length;
  if (json) printJson({ folders: dirs.length, invalid, diagnostics });
  else
    print([...diagnostics.map(problemLine), `${count(dirs.length, "folder")} checked, ${invalid} invalid.`].join("\n"));
  if (invalid > 0) process.exitCode = EXIT.failed;
}

export async function exportClass(name: string, flags: { out?: string; name?: string }): Promise<void> {
  const { describeSkill } = await import("../engine/describe.js");
  const { exportSkill } = await import("../agent-skills/export.js");
  const { entryNamed } = await import("../catalog/listed.js");
  const catalog = await projectCatalog(projectDir());
  const skill = await describeSkill(catalog, name);
  const parent = flags.out ?? join(projectDir(), ".claude", "skills");
  print(shown(exportSkill(entryNamed(await catalog.entries(), name), skill, parent, flags.name)));
}
