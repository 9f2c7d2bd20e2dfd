import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, SkillError } from "../core/errors.js";

/** Writes a working skill with its test and its trigger tests, and says how to run the test. */
export function scaffold(projectDir: string, name: string): { files: string[]; testCommand: string } {
  if (!/^\p{L}[\p{L}\p{N}_-]{0,63}$/u.test(name)) {
    throw new SkillError("invalid_input", `A skill's name is a letter, then up to 63 letters, digits, "_" or "-".`);
  }
  const dir = join(projectDir, "skills", name);
  if (existsSync(dir)) throw new SkillError("duplicate_skill", `${dir} exists already. Choose another name.`);
  const words = name.split(/[_-]+|(?<=\p{Ll})(?=\p{Lu})/u).filter(Boolean);
  const hasVitest = existsSync(join(projectDir, "node_modules", "vitest"));
  const values: Record<string, string> = {
    runner: hasVitest ? "vitest" : "node:test",
    name,
    words: words.join(" ").toLowerCase(),
    // The ending keeps a name such as "step" or "skill" clear of what the file imports.
    Class: `${words.map((word) => word.replace(/^./u, (first) => first.toUpperCase())).join("")}Skill`,
  };
  try {
    mkdirSync(dir, { recursive: true });
    const files = ["skill.ts", "skill.test.ts", "triggers.json"].map((file) => {
      const template = readFileSync(new URL(`templates/${file}.txt`, import.meta.url), "utf8");
      writeFileSync(
        join(dir, file),
        template.replace(/\{\{(\w+)\}\}/g, (_, key) => values[key] ?? ""),
      );
      return join(dir, file);
    });
    return { files, testCommand: `npx ${hasVitest ? "vitest run" : "tsx --test"} skills/${name}/skill.test.ts` };
  } catch (error) {
    throw new SkillError("write_failed", `${dir} cannot be written: ${messageOf(error)}`);
  }
}
