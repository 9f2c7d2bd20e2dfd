import { z } from "zod";
import { entryNamed } from "../catalog/listed.js";
import { addExamples } from "../catalog/policy-edit.js";
import type { CatalogEntry } from "../core/catalog.js";
import { SkillError } from "../core/errors.js";
import { parseOrThrow } from "../core/schema.js";
import type { Environment } from "../engine/environment.js";
import { judge } from "../model/judge.js";
import { skillLine } from "./match.js";
import { createShortlister } from "./shortlister.js";
import { looseKey } from "./terms.js";

const NEIGHBOURS = 5;
const SHOWN_EXAMPLES = 30;

export async function draftExamples({ catalog, model }: Environment, name: string, count = 10): Promise<string[]> {
  parseOrThrow(z.int().min(1).max(50), count, "invalid_input", "The number of examples");
  const entries = await catalog.entries();
  const entry = entryNamed(entries, name);
  const others = entries.filter((each) => each !== entry);
  const near = createShortlister(others).shortlist(`${name} ${entry.description}`, NEIGHBOURS);
  const criteria = [
    `Write ${count} requests that people would type when they need this skill, and none of the similar ones.`,
    "Vary the length, tone and vocabulary, and prefer words that the description and the known examples lack.",
    "Use each language that the skill's own text uses.",
  ].join("\n");
  const evidence = JSON.stringify({
    skill: skillLine(entry),
    triggers: entry.triggers,
    knownExamples: entry.examples.slice(0, SHOWN_EXAMPLES),
    similarSkills: near.map((each) => skillLine(entryNamed(others, each.name))),
  });
  const answer = z.object({ requests: z.array(z.string()) });
  const verdict = await judge(model, { model: model.nameFor("decision"), criteria, evidence, answer });
  if (!verdict.ok) throw new SkillError(`model_${verdict.code}`, `No examples were drafted. ${verdict.message}`);
  return onlyNew(entry, verdict.value.requests).slice(0, count);
}

export async function keepExamples(
  { catalog, projectDir, secrets }: Environment,
  name: string,
  examples: readonly string[],
  modelWritten = false,
): Promise<string[]> {
  const texts = parseOrThrow(z.array(z.string().max(2000)), examples, "invalid_input", "Invalid examples");
  if (!projectDir) throw new SkillError("invalid_config", "This runtime has no project folder to keep examples in.");
  const entry = entryNamed(await catalog.entries(), name);
  const fresh = onlyNew(
    entry,
    texts.map((text) => secrets.hideInData(text)),
  );
  if (fresh.length > 0) addExamples(projectDir, name, modelWritten ? "model_examples" : "examples", fresh);
  return fresh;
}

function onlyNew(entry: CatalogEntry, requests: readonly string[]): string[] {
  const seen = new Set(["", ...entry.examples.map(looseKey)]);
  return requests.map((text) => text.trim()).filter((text) => !seen.has(looseKey(text)) && seen.add(looseKey(text)));
}
