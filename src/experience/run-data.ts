import { toJson } from "../core/json.js";
import type { RunRecord, StepRecord } from "../core/records.js";
import { leavesOf } from "./choices.js";

const QUOTED_WORDS = 5;
const WORD = /[\p{sc=Han}\u3040-\u30ff]|(?:(?![\p{sc=Han}\u3040-\u30ff])[\p{L}\p{N}])+/gu;
const UNSPACED = /^[\p{sc=Han}\u3040-\u30ff]$/u;
const TOKEN = /[A-Za-z\d][\w@./#:-]*[A-Za-z\d]/g;
const IDENTIFIER = /@|:\/\/|\d{4}|[A-Za-z][_#-]?\d|\d[A-Za-z]{3}|[A-Z]_[A-Z]/;
const NAME_IN_SENTENCE = /(?<=[^.!?:\s]\s+)\p{Lu}[\p{L}\p{N}]{2,}/gu;

const wordsOf = (text: string): string[] => text.normalize("NFKC").toLowerCase().match(WORD) ?? [];
const spaced = (text: string): string => ` ${wordsOf(text).join(" ")} `;

/** What some runs worked on, to keep it out of their lessons. The criteria are the skill's own words. */
export class RunData {
  readonly #values = new Set<string>();
  #text = "";
  #criteria = "";

  /** Takes in the run's input, evidence and outputs, but for the answers of its decisions. */
  addRun(run: RunRecord, rows: readonly StepRecord[], upToStep?: string): this {
    this.#add(run.input.read());
    const end = upToStep === undefined ? rows.length : rows.findLastIndex(({ name }) => name === upToStep) + 1;
    for (const { output, detail } of rows.slice(0, end)) {
      if (detail.decision) this.addCase(detail.decision);
      else this.#add(output?.read());
    }
    return this;
  }

  addCase({ criteria, evidence }: { criteria: string; evidence: string }): this {
    this.#criteria += spaced(criteria);
    try {
      this.#add(JSON.parse(evidence));
    } catch {
      this.#add(evidence);
    }
    return this;
  }

  /** Whether a field's name or a choice is the skill's own word, not one that came with the task. */
  isOwnLabel(label: string): boolean {
    return /^[\p{L}_][\p{L}_ .[\]-]{0,39}$/u.test(label) && !this.#values.has(spaced(label)) && !this.#holds(label);
  }

  /** A part of `lesson` that comes from the data: an identifier, five words in a row, or if asked a name. */
  quotedIn(lesson: string, { names }: { names: boolean }): string | undefined {
    const identifiers = (lesson.match(TOKEN) ?? []).filter((token) => IDENTIFIER.test(token));
    const capitalised = names ? (lesson.match(NAME_IN_SENTENCE) ?? []) : [];
    return [...identifiers, ...capitalised, ...phrasesOf(lesson)].find((part) => this.#holds(part));
  }

  #holds(part: string): boolean {
    const words = spaced(part);
    return this.#text.includes(words) && !this.#criteria.includes(words);
  }

  #add(data: unknown): void {
    for (const { value } of leavesOf(JSON.parse(toJson(data)))) {
      if (typeof value !== "string" && typeof value !== "number") continue;
      const words = spaced(String(value));
      if (!this.#values.has(words)) this.#text += words;
      this.#values.add(words);
    }
  }
}

/** Each run of five words. A Chinese or Japanese character counts as half a word. */
function phrasesOf(text: string): string[] {
  const words = wordsOf(text);
  return words.flatMap((_, start) => {
    let weight = 0;
    const length = words.slice(start).findIndex((word) => {
      weight += UNSPACED.test(word) ? 0.5 : 1;
      return weight >= QUOTED_WORDS;
    });
    return length < 0 ? [] : [words.slice(start, start + length + 1).join(" ")];
  });
}
