import { createServer } from "node:http";
import { onTestFinished } from "vitest";

export const TOKEN = "lin_api_4f7c1d92be60a3585e1b";
const EMAIL = "dev-1@example.com";
/** Smaller than any client asks for, as a real server's may be. */
const PAGE = 10;
const HOUR = 3_600_000;

export const PEOPLE = ["dev-1", "dev-2", "dev-3", 'dev-4 "x" & {y}', "twin", "twin"].map((name, index) => ({
  name,
  id: `5b10a2844c20165700ede21${index}`,
  email: `person-${index}@example.com`,
}));

/** Tasks that belong to no tracker, spread over the sixteen weeks up to 2026-W10. */
export function someTasks(count = 45) {
  return Array.from({ length: count }, (_, index) => {
    const created = Date.UTC(2025, 10, 17, 9) + Math.floor((index * 2400) / count) * HOUR;
    const state = ["done", "todo", "done", "cancelled", "todo"][index % 5];
    const updated = Math.min(created + ((index * 97) % 900) * HOUR, Date.UTC(2026, 2, 8, 12));
    return {
      number: index + 1,
      title: `Task ${index + 1}, "quoted" 任务`,
      body: `About ${index + 1}`,
      state,
      person: index % 4 === 1 ? undefined : PEOPLE[index % 3],
      blocked: state === "todo" && index % 3 === 0,
      due: index % 2 ? `2026-03-${String(2 + (index % 12)).padStart(2, "0")}` : undefined,
      created: new Date(created).toISOString(),
      updated: new Date(updated).toISOString(),
      finished: state === "todo" ? undefined : new Date(updated).toISOString(),
    };
  });
}

export async function localServer(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const raw = Buffer.concat(await incoming.toArray()).toString();
    const { method, headers } = incoming;
    const request = { method, headers, url: new URL(incoming.url, url), body: raw ? JSON.parse(raw) : undefined };
    requests.push(request);
    const reply = answer(request);
    if (reply === "drop") incoming.socket.destroy();
    else if (reply !== "hang") {
      response.writeHead(reply.status ?? 200, { "content-type": "application/json", ...reply.headers });
      response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => new Promise((resolve) => server.close(resolve).closeAllConnections()));
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, requests };
}

/**
 * A local stand-in for a tracker's API. `onPage(n)` is called before the nth request for a page of issues, and may
 * give a reply to send instead. While `ignoresWrites` is set, an assignment is accepted and dropped.
 */
export async function trackerStandIn(type: keyof typeof SERVICES, tasks = someTasks()) {
  const { answer, isPage, settings, ...replies } = SERVICES[type];
  const tracker = { tasks, token: TOKEN, pages: 0, pageSize: PAGE, onPage: (_page) => undefined, replies };
  const server = await localServer(
    (request) => (isPage(request) && tracker.onPage(++tracker.pages)) || answer(request, tracker),
  );
  return Object.assign(tracker, server, { settings: { type, url: server.url, token: TOKEN, ...settings } });
}

const write = (tracker, task, person) => Object.assign(task, tracker.ignoresWrites ? {} : { person });
const isOpen = ({ state }) => state === "todo";

function githubUser(login: string) {
  const url = `https://github.example/users/${encodeURIComponent(login)}`;
  const links =
    "avatar html followers following gists starred subscriptions organizations repos events received_events";
  const urls = Object.fromEntries(links.split(" ").map((name) => [`${name}_url`, url]));
  return { login, id: 1, node_id: "U_1", gravatar_id: "", url, type: "User", site_admin: false, ...urls };
}

function githubIssue(task) {
  const url = `https://github.example/acme/app/issues/${task.number}`;
  const user = task.person ? githubUser(task.person.name) : null;
  const dates = { created_at: task.created, updated_at: task.updated, closed_at: task.finished ?? null };
  const common = { node_id: "N_1", url, html_url: url, labels_url: url, number: task.number, ...dates };
  const milestone = { ...common, id: 1, state: "open", title: "M", description: null, creator: null };
  return {
    ...common,
    id: 9000 + task.number,
    repository_url: url,
    comments_url: url,
    events_url: url,
    title: task.title,
    body: task.body,
    state: isOpen(task) ? "open" : "closed",
    state_reason: { done: "completed", cancelled: "not_planned" }[task.state] ?? null,
    user: githubUser("dev-9"),
    assignee: user,
    assignees: user ? [user] : [],
    labels: task.blocked ? [{ id: 1, name: "blocked", color: "ff0000", description: null, default: false }] : [],
    milestone: task.due ? { ...milestone, open_issues: 1, closed_issues: 0, due_on: `${task.due}T08:00:00Z` } : null,
    locked: false,
    comments: 0,
    author_association: "MEMBER",
    ...(task.isPullRequest && { pull_request: { url, html_url: url, diff_url: url, patch_url: url } }),
  };
}

const github = {
  settings: { repo: "acme/app" },
  isPage: ({ url }) => url.pathname.endsWith("/issues"),
  throttled: () => ({ status: 403, headers: { "retry-after": "1" }, body: { message: "A secondary rate limit" } }),
  exhausted: () => ({
    status: 403,
    headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + 3000) },
    body: { message: "API rate limit exceeded" },
  }),
  answer({ method, url, headers, body }, tracker) {
    if (!headers["user-agent"]) return { status: 403, body: "A User-Agent is required" };
    if (headers.authorization !== `Bearer ${tracker.token}`)
      return { status: 401, body: { message: "Bad credentials" } };
    const [route, number] =
      /^\/(?:repos\/acme\/app|repositories\/7)\/issues(?:\/(\d+)(?:\/assignees)?)?$/.exec(url.pathname) ?? [];
    const task = tracker.tasks.find((each) => String(each.number) === number);
    if (!route || (number && !task)) return { status: 404, body: { message: "Not Found" } };
    // Somebody who can't be assigned is passed over in silence.
    if (method === "POST")
      write(
        tracker,
        task,
        PEOPLE.find(({ name }) => name === body.assignees[0]),
      );
    if (task) return { status: method === "POST" ? 201 : 200, body: githubIssue(task) };

    const query = Object.fromEntries(url.searchParams);
    const listed = tracker.tasks.filter((each) => query.state === "all" || isOpen(each));
    if (query.direction !== "asc") listed.reverse();
    const [size, page] = [Math.min(query.per_page ?? 30, tracker.pageSize), Number(query.page ?? 1)];
    const rest = query.after ? listed.filter((each) => each.number > query.after) : listed.slice((page - 1) * size);
    const next = { ...query, page: page + 1, ...(!tracker.pagesByNumber && { after: rest[size - 1]?.number }) };
    const link = `<${url.origin}/repositories/7/issues?${new URLSearchParams(next)}>; rel="next"`;
    return { headers: rest.length > size ? { link } : {}, body: rest.slice(0, size).map(githubIssue) };
  },
};

export const JIRA_STATUSES = {
  todo: { status: "Bereit", category: "new" },
  done: { status: "Live", category: "done", resolution: "Done" },
  cancelled: { status: "Live", category: "done", resolution: "Won't Do" },
};

function jira(isCloud: boolean) {
  const root = `/rest/api/${isCloud ? 3 : 2}`;
  const refusal = (status, message) => ({ status, body: { errorMessages: [message], errors: {} } });
  const userOf = ({ id, name, email }) => ({
    displayName: name,
    emailAddress: email,
    [isCloud ? "accountId" : "name"]: id,
  });
  const issueOf = (task, wanted = []) => {
    const { status, category, resolution } = JIRA_STATUSES[task.state];
    const time = (text) => text?.replace("Z", "+0000") ?? null;
    const paragraph = { type: "paragraph", content: [{ type: "text", text: task.body }] };
    const all = {
      summary: task.title,
      description: isCloud ? { type: "doc", version: 1, content: [paragraph] } : task.body,
      status: { id: "1", name: status, statusCategory: { id: 2, key: category, name: "Kategorie" } },
      resolution: resolution ? { id: "1", name: resolution } : null,
      assignee: task.person ? userOf(task.person) : null,
      priority: { id: "2", name: "High" },
      issuetype: { id: "3", name: "Task" },
      labels: [],
      created: time(task.created),
      updated: time(task.updated),
      resolutiondate: time(task.finished),
      duedate: task.due ?? null,
      customfield_10021: task.blocked ? [{ id: "4", value: "Impediment" }] : null,
    };
    const fields = Object.fromEntries(Object.entries(all).filter(([name]) => wanted.includes(name)));
    return { id: String(9000 + task.number), key: `OPS-${task.number}`, fields };
  };
  const search = ({ jql, fields, maxResults = 50, startAt = 0, nextPageToken = "0" }, tracker) => {
    const bare = jql.replace(/"(\\.|[^"\\])*"/g, '""');
    if (/^\s*order by/i.test(bare) || bare.match(/order by/gi)?.length > 1) return refusal(400, "Bad or unbounded JQL");
    const listed = tracker.tasks.filter((task) => !jql.includes("statusCategory != Done") || isOpen(task));
    const rest = isCloud ? listed.filter(({ number }) => number > nextPageToken) : listed.slice(startAt);
    const page = rest.slice(0, Math.min(maxResults, tracker.pageSize));
    const [issues, isLast] = [page.map((task) => issueOf(task, fields)), page.length === rest.length];
    if (!isCloud) return { body: { startAt, maxResults: tracker.pageSize, total: listed.length, issues } };
    return { body: { issues, isLast, nextPageToken: isLast ? undefined : String(page.at(-1).number) } };
  };
  return {
    settings: { project: "OPS", ...(isCloud && { email: EMAIL }) },
    isPage: ({ url }) => url.pathname.startsWith(`${root}/search`),
    throttled: () => ({ ...refusal(429, "Rate limit exceeded"), headers: { "retry-after": "1" } }),
    exhausted: () => ({ ...refusal(429, "Rate limit exceeded"), headers: { "retry-after": "3000" } }),
    answer({ method, url, headers, body }, tracker) {
      const path = url.pathname.replace(root, "");
      const isSearch = path === (isCloud ? "/search/jql" : "/search");
      if (
        headers.authorization !== (isCloud ? `Basic ${btoa(`${EMAIL}:${tracker.token}`)}` : `Bearer ${tracker.token}`)
      ) {
        if (!isSearch) return refusal(401, "You are not logged in");
        const sign = isCloud ? { "x-seraph-loginreason": "AUTHENTICATED_FAILED" } : { "x-ausername": "anonymous" };
        return { headers: tracker.hidesLoginFailure ? {} : sign, body: { issues: [], isLast: true, total: 0 } };
      }
      if (isSearch) return search(body, tracker);
      if (path === "/myself") return { body: userOf(PEOPLE[0]) };
      if (path === "/project/OPS") return { body: { id: "1", key: "OPS" } };
      if (path === "/field") return { body: [{ id: "customfield_10021", name: "Flagged" }] };
      if (path === "/user/assignable/search") {
        const { query, accountId, username } = Object.fromEntries(url.searchParams);
        const text = isCloud ? query : username;
        const fits = ({ id, name, email }) =>
          id === (isCloud ? accountId : username) || (text && [name, email].some((each) => each.startsWith(text)));
        return { body: PEOPLE.filter(fits).map(userOf) };
      }
      const task = tracker.tasks.find(({ number }) => path.replace("/assignee", "") === `/issue/OPS-${number}`);
      if (!task) return refusal(404, "It does not exist, or you may not see it");
      if (method === "GET") return { body: issueOf(task, url.searchParams.get("fields").split(",")) };
      const person = PEOPLE.find(({ id }) => id === (isCloud ? body.accountId : body.name));
      if (!person || method !== "PUT") return refusal(400, "The user cannot be assigned");
      write(tracker, task, person);
      return { status: 204, body: "" };
    },
  };
}

export const LINEAR_STATES = {
  todo: { name: "Todo", type: "unstarted" },
  done: { name: "Live", type: "completed" },
  cancelled: { name: "Canceled", type: "canceled" },
};

const linearError = (status, code, message, headers = {}) => ({
  status,
  headers,
  body: { errors: [{ message, extensions: { code } }] },
});

const linear = {
  settings: { team: "OPS" },
  isPage: ({ body }) => body.query.startsWith("query Issues"),
  throttled: () =>
    linearError(400, "RATELIMITED", "Rate limit exceeded", { "x-ratelimit-requests-reset": String(Date.now() + 1100) }),
  exhausted: () => linearError(400, "RATELIMITED", "Rate limit exceeded", { "retry-after": "3000" }),
  answer({ url, headers, body: { query, variables } }, tracker) {
    if (url.pathname !== "/graphql") return { status: 404, body: "Not found" };
    if (headers.authorization !== tracker.token) return linearError(400, "AUTHENTICATION_ERROR", "Not authenticated");
    const give = (result) => ({ body: { data: { result } } });
    const page = (all) => {
      const rest = all.filter(({ id }) => id > (variables.after ?? ""));
      const nodes = rest.slice(0, tracker.pageSize);
      return give({
        nodes,
        pageInfo: { hasNextPage: rest.length > nodes.length, endCursor: nodes.at(-1)?.id ?? null },
      });
    };
    const userOf = (person) => (person ? { ...person, displayName: `short-${person.id}` } : null);
    const field = /result: (\w+)/.exec(query)[1];
    if (field === "teams") return give({ nodes: variables.key === "OPS" ? [{ id: "team-1" }] : [] });
    if (field === "issueLabels") return page([{ id: "label-1", name: "blocked" }]);
    if (field === "users") return page(PEOPLE.map(userOf));
    if (field === "issues") {
      // Linear archives what has been finished for a while.
      const isListed = (task) => isOpen(task) || (variables.archived && !variables.filter.state);
      return page(
        tracker.tasks.filter(isListed).map((task) => ({
          id: `uuid-${String(task.number).padStart(6, "0")}`,
          identifier: `OPS-${task.number}`,
          title: task.title,
          url: `https://linear.example/acme/issue/OPS-${task.number}`,
          priorityLabel: "High",
          labelIds: task.blocked ? ["label-1"] : [],
          trashed: task.trashed ?? null,
          createdAt: task.created,
          updatedAt: task.updated,
          completedAt: task.state === "done" ? task.finished : null,
          canceledAt: task.state === "cancelled" ? task.finished : null,
          dueDate: task.due ?? null,
          state: LINEAR_STATES[task.state],
          assignee: task.person ? { name: task.person.name } : null,
          ...(variables.descriptions && { description: task.body }),
        })),
      );
    }
    const task = tracker.tasks.find(({ number }) => variables.id === `OPS-${number}`);
    if (!task) return linearError(200, "INPUT_ERROR", "Entity not found: Issue");
    if (field === "issue") return give({ assignee: userOf(task.person) });
    write(
      tracker,
      task,
      PEOPLE.find(({ id }) => id === variables.assigneeId),
    );
    return give({ success: true });
  },
};

const SERVICES = { github, jira: jira(true), "jira-data-center": jira(false), linear };
export const TRACKER_TYPES = Object.keys(SERVICES);
