import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readSkillFile } from "../agent-skills/files.js";
import type { CatalogEntry } from "../core/catalog.js";
import { messageOf, SkillError } from "../core/errors.js";
import { parseOrThrow } from "../core/schema.js";
import { looseKey } from "./terms.js";

const FILE = "triggers.json";

export interface Case {
  /** The skill whose file holds the case. */
  owner: string;
  input: string;
  expected: string | null;
}

const request = z.string().regex(/\S/, "The request is empty").max(100_000);
const ours = z.object({ input: request, expect: z.union([z.string(), z.boolean(), z.null()]) });
const anthropics = z.object({ query: request, should_trigger: z.boolean() });

/** A skill's trigger tests: those given, or else its folder's. None, if it has no such file. */
export function readTriggerCases({ name, dir }: CatalogEntry, given?: unknown): Case[] {
  const subject = given || !dir ? `The cases of ${name}` : join(dir, FILE);
  const items = parseOrThrow(z.array(z.looseObject({})), given ?? readCasesFile(dir), "invalid_config", subject);
  return items.map((item, index) => {
    const schema = "query" in item ? anthropics : ours;
    const parsed = parseOrThrow<z.output<typeof schema>>(
      schema,
      item,
      "invalid_config",
      `${subject}, case ${index + 1}`,
    );
    const [input, expect] = "query" in parsed ? [parsed.query, parsed.should_trigger] : [parsed.input, parsed.expect];
    // A slip in the spelling of its own name would turn a case into its opposite.
    const isOwn = expect === true || (typeof expect === "string" && looseKey(expect) === looseKey(name));
    return { owner: name, input, expected: isOwn ? name : expect || null };
  });
}

function readCasesFile(dir: string | undefined): unknown {
  if (!dir || !existsSync(join(dir, FILE))) return [];
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(readSkillFile(dir, FILE)));
  } catch (error) {
    throw new SkillError("invalid_config", `${join(dir, FILE)} must be JSON in UTF-8: ${messageOf(error)}`);
  }
}
