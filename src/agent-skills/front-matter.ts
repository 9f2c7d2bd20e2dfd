import { isScalar, parseDocument, visit } from "yaml";
import type { Warn } from "../core/diagnostic.js";

const OPENING = /^(\s*)---[ \t]*\n/;
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m;
const BEFORE_KEY = /\n(?=[\p{L}_][\p{L}\p{N}_-]*[ \t]*:(?:\s|$))/u;

/** Cuts at the first closing line only: a body may have `---` rules of its own. */
export function splitFrontMatter(text: string): { yaml: string; body: string; atStart: boolean } | undefined {
  const lines = text.replace(/\r\n?/g, "\n");
  const opening = OPENING.exec(lines);
  const rest = opening && lines.slice(opening[0].length);
  const closing = rest && CLOSING.exec(rest);
  if (!closing) return undefined;
  const body = rest.slice(closing.index + closing[0].length).replace(/^\n+/, "");
  return { yaml: rest.slice(0, closing.index), body: body.trimEnd(), atStart: opening[1] === "" };
}

/** Reads front matter as its author meant it, even where it isn't YAML. Every single value comes back as text. */
export function readFields(yaml: string, warn: Warn): Record<string, unknown> {
  const whole = parseFields(yaml);
  const fields = new Map<string, unknown>();
  const add = (parsed: ParsedFields): void => {
    for (const key of parsed.untyped) warn("not_text", `YAML reads the value of ${key} as other than text. Quote it.`);
    for (const [key, value] of Object.entries(parsed.fields)) {
      if (fields.has(key)) warn("invalid_yaml", `"${key}" is given twice. The first was kept.`);
      else fields.set(key, value);
    }
  };
  if (whole) add(whole);
  // One bad field needn't spoil the others, so each is tried alone.
  for (const block of whole ? [] : yaml.split(BEFORE_KEY)) {
    const parsed = parseFields(block);
    const [, key, value = ""] = /^([^\s:#]+)[ \t]*:(.*)$/s.exec(block) ?? [];
    if (parsed) add(parsed);
    else if (key) {
      add({ fields: { [key]: asWritten(value) }, untyped: [] });
      warn(
        "invalid_yaml",
        `YAML would reject or cut short the value of "${key}", so it was read as written. Quote it.`,
      );
    } else if (/^\s*[^\s#]/m.test(block)) warn("invalid_yaml", `This is no field, and was skipped: ${block.trim()}`);
  }
  return Object.fromEntries(fields);
}

interface ParsedFields {
  fields: Record<string, unknown>;
  /** The fields that must be text, and that YAML reads as a number or the like. */
  untyped: string[];
}

function parseFields(yaml: string): ParsedFields | undefined {
  const document = parseDocument(yaml, { logLevel: "error", prettyErrors: false });
  if (document.errors.length > 0 || document.warnings.length > 0) return undefined;
  // In "Fix issue #12 fast", YAML sees a comment. In "[beta] tools", it may see a list.
  const description = document.get("description", true);
  const isCut =
    isScalar(description) && description.type === "PLAIN" && /^(\s*[ \t])?#/.test(yaml.slice(description.range?.[1]));
  if (isCut || (description !== undefined && !isScalar(description))) return undefined;

  const untyped: string[] = [];
  visit(document, {
    Pair(_, { key, value }, parents) {
      if (!isScalar(value) || typeof value.value === "string" || value.value === null) return;
      const inMetadata = parents.at(-1) === document.get("metadata", true);
      if (inMetadata || (parents.length === 2 && /^(name|description)$/.test(String(key)))) untyped.push(`"${key}"`);
    },
    Scalar(_, scalar) {
      // The source keeps "1.10" and "007" whole.
      if (scalar.value !== null && typeof scalar.value !== "string") scalar.value = scalar.source;
    },
  });
  try {
    const fields: unknown = document.toJS();
    if (typeof fields !== "object" || fields === null || Array.isArray(fields)) return undefined;
    // An alias can make a cycle, which nothing after this could store.
    return { fields: JSON.parse(JSON.stringify(fields)), untyped };
  } catch {
    return undefined;
  }
}

function asWritten(value: string): string {
  const folded = value.replace(/^[ \t]*[|>][+-]?[ \t]*\n/, "").replace(/\s+/g, " ");
  return folded.trim().replace(/^(["'])(.*)\1$/, "$2");
}
