import { stemmer } from "stemmer";
import { FILLER_CHARACTERS, FILLER_WORDS, PADDING_WORDS } from "./filler-words.js";

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const RUN = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{M}]){1,64}|\p{N}{1,64}`, "gu");
const GRAM = 4;
const WEIGHTS = { filler: 0.6, padding: 0.5, wordPair: 0.3, character: 0.6 };
const PADDING_STEMS = new Set(PADDING_WORDS.map(stemmer));
const MAX_CACHED_WORDS = 50_000;

/** A unit of text that a request and a skill can share. */
export interface Term {
  key: string;
  /** How much a match counts when the request has this term. */
  weight: number;
  /** A "word" is a stem, or two unspaced characters. A "part" is less than a word, and a "pair" two of them. */
  kind: "word" | "pair" | "character" | "part";
  filler: boolean;
}

const words = new Map<string, [Term, ...Term[]]>();

export function weightedTerms(text: string): Term[] {
  const terms: Term[] = [];
  let previous: Term | undefined;
  for (const [run, unspaced] of plain(text).matchAll(RUN)) {
    if (unspaced) {
      addCharacters(unspaced, terms);
      previous = undefined;
      continue;
    }
    const own = words.get(run) ?? termsOfWord(run);
    const [word] = own;
    terms.push(...own);
    if (previous) {
      const weight = WEIGHTS.wordPair / (1 + Number(previous.filler) + Number(word.filler));
      terms.push({ key: `${previous.key} ${word.key}`, weight, kind: "pair", filler: previous.filler && word.filler });
    }
    previous = word;
  }
  return terms;
}

/** The terms that say what a text is about. */
export function tellingTerms(text: string): Term[] {
  return weightedTerms(text).filter(({ kind, filler }) => !filler && (kind === "word" || kind === "character"));
}

export const termsOf = (text: string): string[] => tellingTerms(text).map((term) => term.key);

/** The same for texts that differ only in letter case, accents, spacing or punctuation. */
export const looseKey = (text: string): string => plain(text).replace(/[^\p{L}\p{M}\p{N}]+/gu, "");

/** Lower case, with camelCase split and without the accents that people leave out when they type. */
function plain(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, " ")
    .toLowerCase();
}

/** The stem, then the word's runs of four letters, which survive typos, compounds and other languages' endings. */
function termsOfWord(word: string): [Term, ...Term[]] {
  const filler = FILLER_WORDS.has(word);
  const key = stemmer(word);
  const weight = filler ? WEIGHTS.filler : PADDING_STEMS.has(key) ? WEIGHTS.padding : 1;
  const terms: [Term, ...Term[]] = [{ key, weight, kind: "word", filler }];
  const marked = `<${word}>`;
  const grams = filler || /\p{N}/u.test(word) ? 0 : marked.length - GRAM + 1;
  for (let start = 0; start < grams; start++) {
    terms.push({ key: `#${marked.slice(start, start + GRAM)}`, weight: 1 / grams, kind: "part", filler });
  }
  if (words.size >= MAX_CACHED_WORDS) words.clear();
  words.set(word, terms);
  return terms;
}

/** With no spaces to mark the words, each character and each two in a row stand in for them. */
function addCharacters(run: string, terms: Term[]): void {
  let previous = "";
  for (const character of run) {
    const filler = FILLER_CHARACTERS.has(character);
    terms.push({ key: character, weight: WEIGHTS.character, kind: "character", filler });
    if (previous)
      terms.push({
        key: previous + character,
        weight: 1,
        kind: "word",
        filler: filler || FILLER_CHARACTERS.has(previous),
      });
    previous = character;
  }
}
