import { SkillError } from "../../core/errors.js";
import { MAX_TASKS } from "../trackers/index.js";
import type { Api } from "./api.js";

const MOST_PAGES = 20_000;

export interface Page<Item> {
  items: readonly Item[];
  /** What names the next page, if there is one. */
  next?: string | null;
}

/** Reads every page, or throws. An item that comes twice, having moved meanwhile, is kept as it was last seen. */
export async function readPages<Item extends { id: string | number }>(
  api: Api,
  read: (cursor: string | undefined, found: ReadonlyMap<Item["id"], Item>) => Promise<Page<Item>>,
  found = new Map<Item["id"], Item>(),
): Promise<Map<Item["id"], Item>> {
  const cursors = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    const { items, next } = await read(cursor, found);
    for (const item of items) found.set(item.id, item);
    if (found.size > MAX_TASKS) {
      const limit = MAX_TASKS.toLocaleString("en");
      throw new SkillError("table_too_large", `A source may have at most ${limit} tasks. Narrow its settings.`);
    }
    if (!next) return found;
    if (cursors.has(next) || cursors.add(next).size >= MOST_PAGES)
      throw api.error("unavailable", "Its pages never end.");
    cursor = next;
  }
}
