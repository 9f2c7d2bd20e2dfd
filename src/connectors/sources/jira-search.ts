import { z } from "zod";
import type { Api } from "./api.js";
import { readPages } from "./pages.js";

const PAGE_SIZE = 1000;
const MOST_STEPS_BACK = 50;
/** The parts of a field that the reader uses. Links, icons and the like would only fill memory. */
const KEPT = new Set(["name", "displayName", "statusCategory", "key", "value"]);

const issueShape = z.object({
  id: z.string(),
  key: z.string(),
  fields: z
    .record(z.string(), z.unknown())
    .transform((fields) =>
      Object.fromEntries(
        Object.entries(fields).map(([name, value]) => [name, name === "description" ? value : slim(value)]),
      ),
    ),
});
const issues = z.array(issueShape);
const cloudPage = z.object({
  issues,
  nextPageToken: z.string().nullish(),
  isLast: z.boolean().optional(),
  warnings: z.array(z.unknown()).nullish(),
});
const dataCenterPage = z.object({ issues, total: z.number() });

export type Issue = z.output<typeof issueShape>;

export interface Search {
  jql: string;
  fields: string[];
  signal: AbortSignal;
}

function slim(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(slim);
  return Object.fromEntries(Object.entries(value).flatMap(([key, part]) => (KEPT.has(key) ? [[key, slim(part)]] : [])));
}

/** Nothing of a run's input goes in here. The order is one that no edit changes. */
export function jqlOf({ project, jql = "" }: { project?: string; jql?: string }, openOnly: boolean): string {
  const quotedOrOrder = /("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|\border\s+by\b.*/gis;
  const filter = jql.replace(quotedOrOrder, (_, quoted = "") => quoted).trim();
  const clauses = [project && `project = "${project}"`, filter && `(${filter})`, openOnly && "statusCategory != Done"];
  return `${clauses.filter(Boolean).join(" AND ")} ORDER BY created ASC, key ASC`;
}

export async function searchCloud(api: Api, { signal, ...search }: Search): Promise<Issue[]> {
  const found = await readPages<Issue>(api, async (nextPageToken) => {
    const body = { ...search, maxResults: PAGE_SIZE, nextPageToken };
    const { value } = await api.request({
      path: "/rest/api/3/search/jql",
      method: "POST",
      body,
      shape: cloudPage,
      signal,
    });
    if (value.warnings?.length)
      throw api.error("unavailable", `Jira warns: ${api.quote(JSON.stringify(value.warnings))}`);
    if (value.isLast === false && !value.nextPageToken) throw api.error("unavailable", "A page names no next one.");
    return { items: value.issues, next: value.isLast ? undefined : value.nextPageToken };
  });
  return [...found.values()];
}

/**
 * Pages go by position, so an issue that leaves the results pulls another onto a page already read.
 * Each page is therefore asked to start with a known issue. If it doesn't, the search steps back.
 */
export async function searchDataCenter(api: Api, { signal, ...search }: Search): Promise<Issue[]> {
  let [startAt, stride, stepsBack] = [0, 1, 0];
  const found = await readPages<Issue>(api, async (_, known) => {
    const body = { ...search, maxResults: PAGE_SIZE, startAt };
    const { value } = await api.request({
      path: "/rest/api/2/search",
      method: "POST",
      body,
      shape: dataCenterPage,
      signal,
    });
    const { issues: items, total } = value;
    const joinsUp = startAt === 0 || known.has(items[0]?.id ?? "");
    if (joinsUp && startAt + items.length >= total) return { items };
    if (joinsUp ? items.length < 2 : ++stepsBack > MOST_STEPS_BACK)
      throw api.error("unavailable", `Its pages don't join up after ${known.size} of ${total} issues.`);
    if (joinsUp) stride = items.length - 1;
    startAt = Math.max(startAt + (joinsUp ? stride : -stride), 0);
    return { items: joinsUp ? items : [], next: `${startAt} ${stepsBack}` };
  });
  return [...found.values()];
}
