/** Like `Promise.all` over `map`, with at most `limit` under way. After a failure, no more are begun. */
export async function mapLimited<Item, Result>(
  items: readonly Item[],
  limit: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  // Leaving a loop early closes a generator, for all of the loops that share it.
  const queue = (function* () {
    yield* items.entries();
  })();
  const drain = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: limit }, drain));
  return results;
}
