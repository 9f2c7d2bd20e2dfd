/** Reads once for each list of keys, but keeps no failure. */
export function cached<Keys extends string[], T>(read: (...keys: Keys) => Promise<T>): (...keys: Keys) => Promise<T> {
  const results = new Map<string, Promise<T>>();
  return (...keys) => {
    const key = keys.join("\0");
    let result = results.get(key);
    if (!result) {
      result = read(...keys);
      results.set(key, result);
      result.catch(() => results.delete(key));
    }
    return result;
  };
}
