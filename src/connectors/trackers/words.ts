/** The form in which words are compared: no case, accents, spaces or punctuation. */
export function fold(text: string): string {
  const folded = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
  // Redmine's id column is named "#", and its "% erledigt" is not Jira's "Erledigt".
  return folded.replace(/[^%\p{L}\p{N}\u3099\u309a]/gu, "") || folded.trim();
}

/** The folded entries of a vocabulary list, which commas separate. */
export const wordsOf = (list: string): string[] => list.split(",").map(fold).filter(Boolean);

/** Looks up which list holds a word. The lists are folded on first use. */
export function lookupIn<Key extends string>(lists: Partial<Record<Key, string>>): (text: string) => Key | undefined {
  let keys: Map<string, Key> | undefined;
  return (text) => {
    keys ??= new Map(
      (Object.entries(lists) as [Key, string][]).flatMap(([key, list]) => wordsOf(list).map((word) => [word, key])),
    );
    return keys.get(fold(text));
  };
}

/** Remembers results: an export has a great many rows, but few statuses, people and days. */
export function remembering<Key, Value>(work: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  let lastKey: unknown = known;
  let lastValue: Value | undefined;
  return (key) => {
    // Neighbours are often alike, and comparing is quicker than looking up.
    if (key === lastKey) return lastValue as Value;
    let value = known.get(key);
    if (value === undefined && !known.has(key)) {
      value = work(key);
      known.set(key, value);
    }
    lastKey = key;
    lastValue = value;
    return value as Value;
  };
}
