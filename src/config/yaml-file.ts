import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { z } from "zod";
import { listChoices, messageOf, SkillError } from "../core/errors.js";

const MAX_BYTES = 8 * 2 ** 20;
const MOST_PROBLEMS = 8;
// Sharing one anchor among thousands of entries is fine; nesting them to blow up is not.
const MAX_ALIAS_COUNT = 100_000;
const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)\}/g;

const HINTS: readonly [sign: RegExp, hint: string][] = [
  [/[\u00a0\u3000]/, " This line has a no-break or full-width space: type a plain one."],
  [/^[^:]*：/, " This line has a full-width colon: type a plain one, then a space."],
  [/^```/, " Delete the lines of the Markdown fence."],
  [/(:|-|,|\[)\s+[*@`]|[[{].*\$\{/, " Put the value in quotes."],
];

export type KeyPath = readonly PropertyKey[];

export interface CheckOptions {
  /** The part of the file to check. Default: all of it. */
  at?: KeyPath;
  /** With this, `${NAME}` in a string is that variable's value, and `$${NAME}` is plain text. */
  env?: Record<string, string | undefined>;
}

/** A hand-edited file, whose parts can be checked one at a time. Each error is `invalid_config`, with its line. */
export class YamlFile {
  readonly path: string;
  /** Unchecked, with no variable filled in. */
  readonly data: unknown;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  constructor(path: string) {
    this.path = path;
    const text = readText(path);
    this.#document = parseDocument(text, { lineCounter: this.#lines, merge: true, prettyErrors: false });
    const syntaxError = (offset: number, problem: string): SkillError => {
      const { line } = this.#lines.linePos(offset);
      const [, hint = ""] = HINTS.find(([sign]) => sign.test(text.split("\n")[line - 1] ?? "")) ?? [];
      return invalid(`${path}:${line}: ${problem}.${hint}`);
    };
    const [problem] = this.#document.errors;
    if (problem?.code === "MULTIPLE_DOCS") throw syntaxError(problem.pos[0], "A second document starts at this ---");
    if (problem) throw syntaxError(problem.pos[0], problem.message);
    const anchors = new Set<string | undefined>();
    visit(this.#document, {
      Value: (_, node) => void anchors.add(node.anchor),
      Alias(_, { source, range }) {
        if (!anchors.has(source)) throw syntaxError(range?.[0] ?? 0, `No anchor is named "${source}"`);
      },
    });
    try {
      this.data = this.#document.toJS({ maxAliasCount: MAX_ALIAS_COUNT }) ?? {};
    } catch (error) {
      throw invalid(`${path}: ${messageOf(error)}`);
    }
  }

  /** Use `z.strictObject`, so that a misspelt key is an error that lists the right ones. */
  check<T>(schema: z.ZodType<T>, { at = [], env }: CheckOptions = {}): T {
    const part = at.reduce<unknown>((value, key) => (value as Record<PropertyKey, unknown>)?.[key], this.data);
    const parsed = schema.safeParse(env ? this.#fill(part, at, env) : part, { error: plainWords });
    if (parsed.success) return parsed.data;
    const { issues } = parsed.error;
    const lines = issues.slice(0, MOST_PROBLEMS).map((issue) => {
      const key = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
      const { message } = (issue.code === "invalid_key" && issue.issues[0]) || issue;
      return this.error([...at, ...issue.path, ...key], message).message;
    });
    if (issues.length > MOST_PROBLEMS) lines.push(`and ${issues.length - MOST_PROBLEMS} more`);
    throw invalid(lines.join("\n"));
  }

  /** For a mistake that no schema can see, such as a name that refers to nothing. */
  error(at: KeyPath, problem: string): SkillError {
    const key = at.length > 0 ? `${z.core.toDotPath(at)}: ` : "";
    return invalid(`${this.path}:${this.lineOf(at)}: ${key}${problem}`);
  }

  /** The line of a key, or of the nearest key above it that is there. */
  lineOf(at: KeyPath): number {
    let node: unknown = this.#document.contents;
    let offset = this.#document.contents?.range?.[0] ?? 0;
    for (const key of at) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === String(key))
        : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const marker = pair?.key ?? node;
      if (isNode(marker)) offset = marker.range?.[0] ?? offset;
    }
    return Math.max(this.#lines.linePos(offset).line, 1);
  }

  #fill(value: unknown, at: KeyPath, env: NonNullable<CheckOptions["env"]>): unknown {
    if (typeof value === "string") {
      return value.replace(VARIABLE, (whole, escaped: string, name: string) => {
        const filling = escaped ? whole.slice(1) : env[name];
        if (filling) return filling;
        throw this.error(at, `The environment variable ${name} is not set.`);
      });
    }
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item, index) => this.#fill(item, [...at, index], env));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.#fill(item, [...at, key], env)]));
  }
}

/** Never quotes a value, which may be a secret. */
export const plainWords: z.core.$ZodErrorMap = (issue) => {
  const oneOf = (choices: readonly unknown[]): string => `Must be one of: ${listChoices(choices.map(String))}.`;
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
    return `Unknown key ${issue.keys.map((key) => `"${key}"`).join(", ")}. The keys are: ${listChoices(known)}.`;
  }
  if (issue.code === "invalid_value") return oneOf(issue.values);
  if (issue.code === "invalid_union" && Array.isArray(issue.options)) return oneOf(issue.options);
  if (issue.input === undefined || issue.input === null) return "A value is needed here.";
  if (issue.code !== "invalid_type") return undefined;
  if (issue.expected === "string" && typeof issue.input !== "object") return "Must be text. Put it in quotes.";
  return Object.hasOwn(KINDS, issue.expected) ? `Must be ${KINDS[issue.expected]}.` : undefined;
};

const KINDS: Record<string, string> = {
  object: "a mapping of keys to values",
  record: "a mapping of names to values",
  array: "a list",
  string: "text",
  number: "a number",
  boolean: "true or false",
};

const invalid = (message: string): SkillError => new SkillError("invalid_config", message);

function readText(path: string): string {
  let bytes: Buffer | undefined;
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return "";
    if (stats.isFile() && stats.size <= MAX_BYTES) bytes = readFileSync(path);
  } catch (error) {
    throw invalid(`${path} cannot be read: ${messageOf(error)}`);
  }
  if (!bytes) throw invalid(`${path} must be a file of at most 8 MB.`);
  if (!isUtf8(bytes) || bytes.includes(0)) throw invalid(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
}
