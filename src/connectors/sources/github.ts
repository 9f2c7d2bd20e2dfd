import { z } from "zod";
import { pace } from "../pace.js";
import { retryAfter } from "../replies.js";
import { Api, type Fault, type Reply } from "./api.js";
import { type Page, readPages } from "./pages.js";
import type { Settings } from "./settings.js";
import type { Assignee, FetchRequest, TaskSource } from "./source.js";

/** GitHub's secondary limit on requests that change something. */
const WRITE_RATES = [[80, 60_000]] as const;

const optionalText = z.string().nullish();
// Only these fields are kept: a whole issue is some 5 KB.
const issueShape = z.object({
  id: z.number(),
  number: z.number(),
  title: z.string(),
  state: z.string(),
  state_reason: optionalText,
  assignees: z.array(z.object({ login: z.string() })).nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: optionalText }).transform(({ name }) => name)])),
  type: z.object({ name: z.string() }).nullish(),
  milestone: z.object({ due_on: optionalText }).nullish(),
  html_url: z.string(),
  created_at: z.string(),
  updated_at: z.string(),
  closed_at: optionalText,
  body: optionalText,
  pull_request: z.object({}).nullish(),
});
type Issue = z.output<typeof issueShape>;
const pageShape = z.array(issueShape);

export class GitHub implements TaskSource {
  readonly api: Api;
  readonly #settings: Settings<"github">;
  readonly #issues: string;

  constructor(name: string, settings: Settings<"github">) {
    const headers = {
      authorization: `Bearer ${settings.token}`,
      accept: "application/vnd.github+json",
      "x-github-api-version": "2022-11-28",
    };
    this.api = new Api(name, settings, { headers, faultIn: throttling });
    this.#settings = settings;
    this.#issues = `/repos/${settings.repo}/issues`;
  }

  async fetch({ openOnly, descriptions, signal }: FetchRequest): Promise<object[]> {
    // In order of creation, neither a new issue nor an edit moves any other.
    const query = {
      state: openOnly ? "open" : "all",
      labels: this.#settings.labels?.join(",") || undefined,
      sort: "created",
      direction: "asc",
      per_page: "100",
    };
    let byNumber = false;
    const read = async (link: string | undefined): Promise<Page<Issue>> => {
      const place = link ? { path: link } : { path: this.#issues, query };
      const { value, headers } = await this.api.request({ ...place, shape: pageShape, signal });
      const next = /<([^>]+)>\s*;\s*rel="next"/.exec(headers.get("link") ?? "")?.[1];
      if (next && !/[?&]after=/.test(next)) byNumber = true;
      const issues = value.filter((issue) => !issue.pull_request);
      return { items: descriptions ? issues : issues.map((issue) => ({ ...issue, body: null })), next };
    };
    const found = await readPages(this.api, read);
    // Where pages go by number and not by cursor, an issue that leaves the list pulls another onto a page already read.
    for (let passes = 1, known = 0; byNumber && found.size > known; passes++) {
      if (passes > 4) throw this.api.error("unavailable", "Its issues kept changing while they were read.");
      known = found.size;
      await readPages(this.api, read, found);
    }
    return [...found.values()].map(({ pull_request, ...issue }) => issue);
  }

  async assign(id: string, person: string, signal: AbortSignal): Promise<void> {
    await pace({ key: this.api.base + this.#issues, rates: WRITE_RATES }, signal);
    const [path, body] = [`${this.#pathOf(id)}/assignees`, { assignees: [person.trim()] }];
    await this.api.request({ path, method: "POST", body, shape: issueShape, signal });
  }

  async assignees(id: string, signal: AbortSignal): Promise<Assignee[]> {
    const { value } = await this.api.request({ path: this.#pathOf(id), shape: issueShape, signal });
    return value.assignees?.map(({ login }) => ({ name: login })) ?? [];
  }

  async check(signal: AbortSignal): Promise<void> {
    await this.api.request({ path: this.#issues, query: { per_page: "1" }, shape: pageShape, signal });
  }

  #pathOf(id: string): string {
    if (/^\d+$/.test(id)) return `${this.#issues}/${id}`;
    throw this.api.error("refused", `"${id}" is not an issue's number.`);
  }
}

/** A 403 is either throttling or a missing permission. */
function throttling({ status, headers, text }: Reply): Fault | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const throttled = (waitMs: number): Fault => ({ kind: "unavailable", problem: "Its rate limit is used up", waitMs });
  if (headers.has("retry-after")) return throttled(retryAfter(headers.get("retry-after")));
  if (headers.get("x-ratelimit-remaining") === "0") {
    // By the server's own clock, which this machine's may differ from.
    const now = Date.parse(headers.get("date") ?? "") || Date.now();
    return throttled(Math.max(Number(headers.get("x-ratelimit-reset")) * 1000 - now || 0, 0));
  }
  return status === 429 || /rate limit/i.test(text) ? throttled(60_000) : undefined;
}
