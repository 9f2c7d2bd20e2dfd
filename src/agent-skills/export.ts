import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { stringify } from "yaml";
import { replaceFile } from "../catalog/files.js";
import type { CatalogEntry } from "../core/catalog.js";
import { SkillError } from "../core/errors.js";
import type { SkillDescription } from "../engine/describe.js";
import { MAX_DESCRIPTION, MAX_NAME, readSkillFolder } from "./read.js";

const MARK = "skillwright-skill";

/** Writes a class as an Agent Skills folder under `parent`, whose instructions call the command line. */
export function exportSkill(entry: CatalogEntry, skill: SkillDescription, parent: string, as = entry.name): string {
  if (entry.kind !== "class") throw new SkillError("invalid_input", `${entry.name} is a SKILL.md folder already.`);
  const words =
    as
      .replace(/([a-z\d])([A-Z])/g, "$1-$2")
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  const name = words.join("-");
  if (name === "" || name.length > MAX_NAME || /(?![a-z])\p{L}/iu.test(as)) {
    const rule = `1 to ${MAX_NAME} of a to z, digits and hyphens`;
    throw new SkillError("invalid_input", `"${as}" gives no Agent Skills name (${rule}). Choose one with --name.`);
  }
  const dir = resolve(parent, name);
  if (existsSync(dir) && readSkillFolder(dir).skill?.metadata[MARK] !== entry.name) {
    throw new SkillError("duplicate_skill", `${dir} exists and is no export of ${entry.name}. Use --out or --name.`);
  }
  const frontMatter = stringify(fieldsOf(entry, name), {
    lineWidth: 0,
    defaultStringType: "QUOTE_DOUBLE",
    defaultKeyType: "PLAIN",
    doubleQuotedAsJSON: true,
  });
  replaceFile(join(dir, "references", "input.schema.json"), `${JSON.stringify(skill.input, null, 2)}\n`);
  replaceFile(join(dir, "SKILL.md"), `---\n${frontMatter}---\n\n${bodyOf(skill)}\n`);
  return dir;
}

function fieldsOf(entry: CatalogEntry, name: string): object {
  // Other clients choose by the description alone, so the boundaries go into it where they fit.
  const bounded = entry.notFor.length > 0 ? `${entry.description} Not for: ${entry.notFor.join("; ")}.` : "";
  const description = [...(bounded && bounded.length <= MAX_DESCRIPTION ? bounded : entry.description)];
  const metadata = {
    [MARK]: entry.name,
    version: entry.version,
    category: entry.category,
    triggers: entry.triggers.join("\n") || undefined,
    "not-for": entry.notFor.join("\n") || undefined,
    examples: entry.examples.join("\n") || undefined,
  };
  return {
    name,
    description: description.slice(0, MAX_DESCRIPTION).join(""),
    compatibility: "Needs Node.js and a shell, in a project that has skillwright and this skill.",
    metadata,
  };
}

function bodyOf({ name, input, steps }: SkillDescription): string {
  const fields = Object.entries(input.properties ?? {}).map(([field, schema]) => {
    const about = typeof schema === "object" && schema.description ? `: ${schema.description}` : "";
    return `- \`${field}\`${input.required?.includes(field) ? " (required)" : ""}${about.replace(/\s+/g, " ")}`;
  });
  return `# ${name}

A program does this job, in fixed steps: ${steps.map((step) => step.name).join(", ")}. Run it; don't do the steps yourself.

## Input

${[...fields, ""].join("\n")}
The full schema is in [references/input.schema.json](references/input.schema.json). Ask the user for any required value that the request doesn't give.

## Run

Write the input to a JSON file, then run this from the project's folder:

\`\`\`sh
npx --no skillwright run ${name} --input @input.json --json
\`\`\`

It prints \`{ status, artifacts, risks, runId }\`. Go on by its exit code:

| Code | Meaning | What to do |
|---|---|---|
| 0 | success | Give the user the artifacts, and mention every risk. |
| 1 | failed | Tell the user \`error.message\`. |
| 2 | the input is wrong | Correct it as the message says, and run again. |
| 3 | a person must answer | Ask the user \`question.text\`, and don't answer for them. Then run \`npx --no skillwright answer RUN_ID VALUE --json\`, with a VALUE that fits \`question.schema\`. |`;
}
