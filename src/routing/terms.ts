import { stemmer } from "stemmer";

export function termsOf(text: string): string[] {
  const words =
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/\p{sc=Han}|[\p{L}\p{N}]+/gu) ?? [];
  return words.map(stemmer);
}
