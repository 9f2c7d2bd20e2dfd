import { z } from "zod";
import { Api, type Fault, type Reply } from "./api.js";
import { type Issue, jqlOf, type Search, searchCloud, searchDataCenter } from "./jira-search.js";
import { type Account, accountOf } from "./people.js";
import type { Settings } from "./settings.js";
import type { Assignee, FetchRequest, TaskSource } from "./source.js";

const FIELDS = [
  "summary",
  "status",
  "resolution",
  "assignee",
  "priority",
  "issuetype",
  "labels",
  "created",
  "updated",
  "resolutiondate",
  "statuscategorychangedate",
  "duedate",
];
const ACCOUNT_ID = /^([\da-f]{24}|\w+:[\w:-]+)$/i;

const optionalText = z.string().nullish();
const accountShape = z
  .object({ displayName: z.string(), accountId: optionalText, name: optionalText, emailAddress: optionalText })
  .transform(({ displayName, accountId, name, emailAddress }): Account => {
    // Cloud knows people by account id, and Data Center by user name.
    const id = accountId ?? name ?? "";
    return { id, name: displayName, aliases: [id, emailAddress] };
  });
const heldShape = z.object({ fields: z.object({ assignee: accountShape.nullish() }) });
const fieldsShape = z.array(z.object({ id: z.string(), name: optionalText, untranslatedName: optionalText }));

type JiraSettings = Settings<"jira" | "jira-data-center">;

/** Jira Cloud and Jira Data Center. */
export class Jira implements TaskSource {
  readonly api: Api;
  readonly #settings: JiraSettings;
  readonly #isCloud: boolean;
  readonly #root: string;
  readonly #accounts = new Map<string, Account>();

  constructor(name: string, settings: JiraSettings) {
    const authorization =
      settings.type === "jira"
        ? `Basic ${Buffer.from(`${settings.email}:${settings.token}`).toString("base64")}`
        : `Bearer ${settings.token}`;
    this.api = new Api(name, settings, { headers: { authorization }, faultIn: anonymous });
    this.#settings = settings;
    this.#isCloud = settings.type === "jira";
    this.#root = `/rest/api/${this.#isCloud ? 3 : 2}`;
  }

  async fetch({ openOnly, descriptions, signal }: FetchRequest): Promise<object[]> {
    await this.#requireAccess(signal);
    const [flag, site] = [await this.#flagField(signal), await this.#site(signal)];
    const fields = [...FIELDS, ...(flag ? [flag] : []), ...(descriptions ? ["description"] : [])];
    const issues = await this.#search({ jql: jqlOf(this.#settings, openOnly), fields, signal });
    // Had the token expired meanwhile, the list would just have ended early.
    await this.#requireAccess(signal);
    return issues.map(({ key, fields }) => ({
      key,
      url: `${site}/browse/${encodeURIComponent(key)}`,
      flagged: [flag && fields[flag]].flat().some(Boolean),
      fields,
    }));
  }

  async assign(id: string, person: string, signal: AbortSignal): Promise<void> {
    const path = `${this.#pathOf(id)}/assignee`;
    const account = this.#accounts.get(person) ?? (await this.#find(id, person, signal));
    this.#accounts.set(person, account);
    const body = { [this.#isCloud ? "accountId" : "name"]: account.id };
    await this.api.request({ path, method: "PUT", body, shape: z.unknown(), signal });
  }

  async assignees(id: string, signal: AbortSignal): Promise<Assignee[]> {
    // A search lags behind writes. The issue itself doesn't.
    const query = { fields: "assignee" };
    const { value } = await this.api.request({ path: this.#pathOf(id), query, shape: heldShape, signal });
    return value.fields.assignee ? [value.fields.assignee] : [];
  }

  async check(signal: AbortSignal): Promise<void> {
    await this.#requireAccess(signal);
    const path = `${this.#root}/search${this.#isCloud ? "/jql" : ""}`;
    const body = { jql: jqlOf(this.#settings, false), fields: ["id"], maxResults: 1 };
    await this.api.request({ path, method: "POST", body, shape: z.object({ issues: z.array(z.unknown()) }), signal });
  }

  #search(search: Search): Promise<Issue[]> {
    return (this.#isCloud ? searchCloud : searchDataCenter)(this.api, search);
  }

  /** A search gives an empty list, and no error, to a bad token or for a project that the token can't see. */
  async #requireAccess(signal: AbortSignal): Promise<void> {
    const { project } = this.#settings;
    await this.#get("/myself", accountShape, signal);
    if (project) await this.#get(`/project/${project.toUpperCase()}`, z.object({ key: z.string() }), signal);
  }

  /** The flag that marks a blocked issue is a custom field, whose id differs from site to site. */
  async #flagField(signal: AbortSignal): Promise<string | undefined> {
    const fields = await this.#get("/field", fieldsShape, signal);
    return fields.find(({ name, untranslatedName }) => (untranslatedName ?? name) === "Flagged")?.id;
  }

  /** A scoped token goes through Atlassian's gateway, where people can't browse. */
  async #site(signal: AbortSignal): Promise<string> {
    if (!this.api.base.includes("/ex/jira/")) return this.api.base;
    return (await this.#get("/serverInfo", z.object({ baseUrl: z.string() }), signal)).baseUrl;
  }

  async #find(issueKey: string, person: string, signal: AbortSignal): Promise<Account> {
    const by = this.#isCloud ? (ACCOUNT_ID.test(person) ? "accountId" : "query") : "username";
    const query = { issueKey, [by]: person.trim(), maxResults: "100" };
    const path = `${this.#root}/user/assignable/search`;
    const { value } = await this.api.request({ path, query, shape: z.array(accountShape), signal });
    return accountOf(this.api, person, value);
  }

  async #get<Shape>(path: string, shape: z.ZodType<Shape>, signal: AbortSignal): Promise<Shape> {
    return (await this.api.request({ path: this.#root + path, shape, signal })).value;
  }

  #pathOf(id: string): string {
    if (/^\w+-\d+$/.test(id)) return `${this.#root}/issue/${id}`;
    throw this.api.error("refused", `"${id}" is not an issue's key.`);
  }
}

/** Jira serves a request with a bad token as an anonymous one, and only a header says so. */
function anonymous({ status, headers }: Reply): Fault | undefined {
  const failed = /FAILED|DENIED/.test(headers.get("x-seraph-loginreason") ?? "");
  if (!failed && (status >= 429 || headers.get("x-ausername") !== "anonymous")) return undefined;
  return { kind: "unauthorized", problem: "Jira answered as it does to somebody who is not logged in." };
}
