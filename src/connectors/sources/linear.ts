import { z } from "zod";
import { retryAfter } from "../replies.js";
import { Api, type Fault, type Reply } from "./api.js";
import { readPages } from "./pages.js";
import { type Account, accountOf } from "./people.js";
import type { Settings } from "./settings.js";
import type { Assignee, FetchRequest, TaskSource } from "./source.js";

const PAGE = "first: 250, after: $after";
const PAGE_INFO = "pageInfo { hasNextPage endCursor }";
const USER = "id name displayName email";

// Every value goes in as a variable. Labels are listed once, since asking for each issue's costs many times the points.
const QUERIES = {
  team: "query Team($key: String!) { result: teams(filter: { key: { eqIgnoreCase: $key } }) { nodes { id } } }",
  labels: `query Labels($after: String) {
    result: issueLabels(${PAGE}, includeArchived: true) { nodes { id name } ${PAGE_INFO} } }`,
  users: `query Users($after: String) { result: users(${PAGE}) { nodes { ${USER} } ${PAGE_INFO} } }`,
  issues: `query Issues($after: String, $filter: IssueFilter, $archived: Boolean, $descriptions: Boolean!) {
    result: issues(${PAGE}, filter: $filter, includeArchived: $archived, orderBy: createdAt) {
      nodes { id identifier title url priorityLabel labelIds trashed createdAt updatedAt completedAt canceledAt dueDate
        state { name type } assignee { name } description @include(if: $descriptions) }
      ${PAGE_INFO} } }`,
  holder: `query Holder($id: String!) { result: issue(id: $id) { assignee { ${USER} } } }`,
  assign: `mutation Assign($id: String!, $assigneeId: String!) {
    result: issueUpdate(id: $id, input: { assigneeId: $assigneeId }) { success } }`,
};
const FINISHED = ["completed", "canceled", "duplicate"];

const issueShape = z.looseObject({
  id: z.string(),
  identifier: z.string(),
  labelIds: z.array(z.string()),
  trashed: z.boolean().nullish(),
});
const labelShape = z.object({ id: z.string(), name: z.string() });
const accountShape = z
  .object({ id: z.string(), name: z.string(), displayName: z.string(), email: z.string() })
  .transform(({ id, name, displayName, email }): Account => ({ id, name, aliases: [id, displayName, email] }));
const pageInfo = z
  .object({ hasNextPage: z.boolean(), endCursor: z.string().nullish() })
  .refine(({ hasNextPage, endCursor }) => !hasNextPage || endCursor);
const errorsShape = z.object({
  errors: z.array(z.object({ message: z.string(), extensions: z.record(z.string(), z.unknown()).optional() })).min(1),
});

export class Linear implements TaskSource {
  readonly api: Api;
  readonly #team: string;
  #accounts: Account[] | undefined;

  constructor(name: string, settings: Settings<"linear">) {
    const { token, team } = settings;
    // An API key goes bare, and an OAuth token after "Bearer".
    const authorization = token.startsWith("lin_api_") ? token : `Bearer ${token}`;
    this.api = new Api(name, settings, { headers: { authorization }, faultIn: (reply) => this.#faultIn(reply) });
    this.#team = team;
  }

  async fetch({ openOnly, descriptions, signal }: FetchRequest): Promise<object[]> {
    const team = { id: { eq: await this.#teamId(signal) } };
    const filter = openOnly ? { team, state: { type: { nin: FINISHED } } } : { team };
    // Linear archives finished issues by itself, and they still count. Deleted ones come along, and don't.
    const issues = await this.#list("issues", { filter, archived: !openOnly, descriptions }, issueShape, signal);
    const labels = await this.#list("labels", {}, labelShape, signal);
    return [...issues.values()]
      .filter(({ trashed }) => !trashed)
      .map(({ labelIds, ...issue }) => ({ ...issue, labels: labelIds.flatMap((id) => labels.get(id)?.name ?? []) }));
  }

  async assign(id: string, person: string, signal: AbortSignal): Promise<void> {
    this.#accounts ??= [...(await this.#list("users", {}, accountShape, signal)).values()];
    const assigneeId = accountOf(this.api, person, this.#accounts).id;
    await this.#ask("assign", { id, assigneeId }, z.object({ success: z.boolean() }), signal);
  }

  async assignees(id: string, signal: AbortSignal): Promise<Assignee[]> {
    const { assignee } = await this.#ask("holder", { id }, z.object({ assignee: accountShape.nullable() }), signal);
    return assignee ? [assignee] : [];
  }

  async check(signal: AbortSignal): Promise<void> {
    await this.#teamId(signal);
  }

  /** A filter on a team that the token can't see would just match nothing. */
  async #teamId(signal: AbortSignal): Promise<string> {
    const shape = z.object({ nodes: z.array(z.object({ id: z.string() })) });
    const [team] = (await this.#ask("team", { key: this.#team }, shape, signal)).nodes;
    if (team) return team.id;
    throw this.api.error("refused", `There is no team ${this.#team}, or the token may not see it.`);
  }

  #list<Item extends { id: string }>(
    name: keyof typeof QUERIES,
    variables: object,
    item: z.ZodType<Item>,
    signal: AbortSignal,
  ): Promise<Map<string, Item>> {
    const shape = z.object({ nodes: z.array(item), pageInfo });
    return readPages<Item>(this.api, async (after) => {
      const page = await this.#ask(name, { ...variables, after }, shape, signal);
      return { items: page.nodes, next: page.pageInfo.hasNextPage ? page.pageInfo.endCursor : undefined };
    });
  }

  async #ask<Result>(
    name: keyof typeof QUERIES,
    variables: object,
    result: z.ZodType<Result>,
    signal: AbortSignal,
  ): Promise<Result> {
    const [body, shape] = [{ query: QUERIES[name], variables }, z.object({ data: z.object({ result }) })];
    return (await this.api.request({ path: "/graphql", method: "POST", body, shape, signal })).value.data.result;
  }

  /** Errors come under any status, and may come beside a part of the data. */
  #faultIn({ status, headers, json }: Reply): Fault | undefined {
    const errors = errorsShape.safeParse(json).data?.errors;
    if (!errors) return undefined;
    const kinds = errors.map(({ extensions }) => `${extensions?.code} ${extensions?.type}`).join();
    const problem = this.api.quote(errors.map(({ message }) => message).join("; "));
    if (/ratelimited/i.test(kinds) || status === 429) return { kind: "unavailable", problem, waitMs: waitFor(headers) };
    if (/authentication|forbidden/i.test(kinds) || status === 401) return { kind: "unauthorized", problem };
    const isPassing = /internal|network|lock.timeout/i.test(kinds) || status >= 500;
    return { kind: isPassing ? "unavailable" : "refused", problem };
  }
}

/** Linear's budgets refill steadily, so a request may well pass long before its budget's reset. */
function waitFor(headers: Headers): number {
  if (headers.has("retry-after")) return retryAfter(headers.get("retry-after"));
  const resets = ["requests", "endpoint-requests", "complexity"]
    .map((budget) => Number(headers.get(`x-ratelimit-${budget}-reset`)) - Date.now())
    .filter((wait) => wait > 0);
  return Math.min(...resets, 30_000);
}
