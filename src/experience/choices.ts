import type { JsonSchema } from "../core/schema.js";

const PROSE_FIELD =
  /(reason(s|ing)?|why|rationale|explanation|justification|comments?|notes?|summary|description|details?|message|text)(\[\])?$/i;
const SENTENCE = /(\S+\s+){3}\S|[\p{sc=Han}\u3040-\u30ff]{9}|[，。；]/u;

export interface Leaf {
  /** Such as "items[2].kind". Empty when the answer is a single value. */
  path: string;
  value: unknown;
}

export function leavesOf(value: unknown, path = ""): Leaf[] {
  if (typeof value !== "object" || value === null) return [{ path, value }];
  if (Array.isArray(value)) return value.flatMap((item, index) => leavesOf(item, `${path}[${index}]`));
  return Object.keys(value)
    .sort()
    .flatMap((key) => leavesOf(Reflect.get(value, key), path ? `${path}.${key}` : key));
}

/** A path with its positions left out, so that it names one field of the schema. */
export const fieldOf = (path: string): string => path.replace(/\[\d+\]/g, "[]");

/** The values that the schema lists, anywhere in it. */
export function listedValues(schema: JsonSchema): Set<unknown> {
  const listed = leavesOf(schema).filter(({ path }) => /(^|\.)(enum\[\d+\]|const)$/.test(path));
  return new Set(listed.map(({ value }) => value));
}

/**
 * Gives a function that reduces any of `answers` to its choices. Free text is prose if its field is
 * named like prose or holds a sentence in any answer. Other text, such as a name or an id, is a choice.
 */
export function choiceReader(answers: readonly unknown[], schema: JsonSchema): (answer: unknown) => Leaf[] {
  const listed = listedValues(schema);
  const prose = new Set<string>();
  for (const { path, value } of answers.flatMap((answer) => leavesOf(answer))) {
    if (typeof value !== "string" || listed.has(value)) continue;
    if (PROSE_FIELD.test(fieldOf(path)) || SENTENCE.test(value.slice(0, 200))) prose.add(fieldOf(path));
  }
  // An optional field that is null says the same as one that is left out.
  return (answer) => leavesOf(answer).filter(({ path, value }) => value !== null && !prose.has(fieldOf(path)));
}

export function sameChoices(one: unknown, other: unknown, schema: JsonSchema): boolean {
  return tally([one, other], schema).length === 1;
}

/** Groups answers by their choices. The largest group comes first, and `index` is its first member's. */
export function tally(answers: readonly unknown[], schema: JsonSchema): { index: number; count: number }[] {
  const choicesOf = choiceReader(answers, schema);
  const groups = new Map<string, { index: number; count: number }>();
  for (const [index, answer] of answers.entries()) {
    const key = JSON.stringify(choicesOf(answer));
    const group = groups.get(key) ?? { index, count: 0 };
    group.count++;
    groups.set(key, group);
  }
  return [...groups.values()].sort((a, b) => b.count - a.count);
}
