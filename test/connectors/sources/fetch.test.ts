import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cli, tempProject } from "../../support/project.js";
import { localServer, someTasks, TOKEN, TRACKER_TYPES, trackerStandIn } from "../../support/trackers.js";
import { fetchFrom, idIn } from "./support.js";

const idsOf = ({ artifacts }) => artifacts.tasks.map(({ id }) => id);

describe.each(TRACKER_TYPES)("%s", (type) => {
  const allIds = someTasks().map(({ number }) => idIn(type, number));

  test("it reads every page, and descriptions and open tasks when asked", async () => {
    const tracker = await trackerStandIn(type);
    const all = await fetchFrom(tracker.settings);
    expect([idsOf(all), all.risks, tracker.pages]).toEqual([allIds, [], 5]);
    expect(all.artifacts.tasks[1]).not.toHaveProperty("description");
    const open = await fetchFrom(tracker.settings, { openOnly: true, descriptions: true });
    expect([open.artifacts.tasks.length, tracker.pages]).toEqual([18, 7]);
    expect(open.artifacts.tasks[0]).toMatchObject({ id: idIn(type, 2), state: "todo", description: "About 2" });
  });

  test("it waits out throttling, and gives up at once on a long wait", async () => {
    const tracker = await trackerStandIn(type);
    const times = [];
    tracker.onPage = (page) => times.push(performance.now()) && page === 2 && tracker.replies.throttled();
    expect(idsOf(await fetchFrom(tracker.settings))).toEqual(allIds);
    expect(times[2] - times[1]).toBeGreaterThan(900);

    tracker.onPage = tracker.replies.exhausted;
    const { error } = await fetchFrom(tracker.settings);
    expect(error).toMatchObject({ code: "source_unavailable", message: expect.stringMatching(/wait of \d{4} s/) });
    expect(tracker.pages).toBe(7);
  });

  test("a middle page is tried again, and if it keeps failing so does the run", async () => {
    const tracker = await trackerStandIn(type);
    tracker.onPage = (page) => page === 3 && "drop";
    expect(idsOf(await fetchFrom(tracker.settings))).toEqual(allIds);

    for (const reply of [
      { status: 502, body: "Bad gateway" },
      { body: "<html>Sign in</html>" },
      { body: {} },
      "hang",
    ]) {
      Object.assign(tracker, { pages: 0, onPage: (page) => page >= 3 && reply });
      const timeout = reply === "hang" ? "300ms" : "30s";
      const result = await fetchFrom({ ...tracker.settings, maxWait: "1ms", timeout });
      expect(result).toMatchObject({ status: "failed", error: { code: "source_unavailable" } });
      expect(result.artifacts.tasks).toBeUndefined();
    }
  });

  test.each([0, 1, 3])("S8: a token that expires at page %i is an authentication failure", async (expiry) => {
    const tracker = await trackerStandIn(type);
    tracker.onPage = (page) => void (page === expiry && Object.assign(tracker, { token: "renewed" }));
    tracker.onPage(0);
    expect((await fetchFrom(tracker.settings)).error.code).toBe("source_unauthorized");
  });

  test("no task is lost or doubled when others close, open or go during the fetch", async () => {
    const tracker = await trackerStandIn(type, someTasks(100));
    tracker.pagesByNumber = true;
    const kept = tracker.tasks.filter(({ state, number }) => state === "todo" && number > 10);
    tracker.onPage = (page) => {
      if (page === 2) tracker.tasks.splice(0, 5);
      if (page === 3) tracker.tasks[0].state = "todo";
      if (page === 4) tracker.tasks[1].state = tracker.tasks[4].state = "done";
    };
    const ids = idsOf(await fetchFrom(tracker.settings, { openOnly: true }));
    expect(ids).toEqual(expect.arrayContaining(kept.map(({ number }) => idIn(type, number))));
    expect(new Set(ids).size).toBe(ids.length);
  });

  test("a redirect to another origin is not followed", async () => {
    const [tracker, other] = [await trackerStandIn(type), await localServer(() => ({ body: [] }))];
    tracker.onPage = (page) => page === 2 && { status: 307, headers: { location: other.url }, body: "" };
    expect((await fetchFrom(tracker.settings)).error.message).toContain(`points to ${other.url}`);
    expect(other.requests).toEqual([]);
  });

  test("a repository, project or team that the token can't see is not an empty one", async () => {
    const { settings } = await trackerStandIn(type);
    const wrong = { github: { repo: "acme/other" }, linear: { team: "OTHER" } }[type] ?? { project: "OTHER" };
    expect((await fetchFrom({ ...settings, ...wrong })).error.code).toBe("source_refused");
  });

  test("R11: a token that an error echoes is in no row, log or output", async () => {
    const tracker = await trackerStandIn(type);
    const sent = () => tracker.requests[0].headers.authorization.split(" ").at(-1);
    // The last one lies across the place where a quote is cut.
    tracker.onPage = () => ({ status: 400, body: `Bad: ${sent()} ${TOKEN}`.padEnd(285, ".") + TOKEN });
    const team = { ...tracker.settings, token: `\${TRACKER_PASS_PHRASE}` };
    const dir = tempProject({ "index/sources.yaml": JSON.stringify({ sources: { team } }) });
    const env = { TRACKER_PASS_PHRASE: TOKEN, SKILLWRIGHT_LOG: "trace", SKILLWRIGHT_STORE: "store/runs.db" };
    const { stdout, stderr } = await cli(dir, ["run", "fetch_task_records", "--source", "live:team", "--json"], env);
    expect(JSON.parse(stdout).error.message).toContain("Bad: [secret] [secret]");
    const stored = readdirSync(join(dir, "store")).map((name) => readFileSync(join(dir, "store", name), "latin1"));
    expect(stored.join()).toContain("Bad: [secret]");
    for (const secret of [sent(), TOKEN.slice(0, 12)]) expect([stdout, stderr, ...stored].join()).not.toContain(secret);
  });
});

test("GitHub: pull requests are left out, and a renamed repository is followed", async () => {
  const tracker = await trackerStandIn("github", someTasks(5));
  tracker.tasks[0].isPullRequest = true;
  tracker.onPage = (page) =>
    page === 1 && { status: 301, headers: { location: "/repositories/7/issues?state=all" }, body: {} };
  expect(idsOf(await fetchFrom(tracker.settings)).sort()).toEqual(["2", "3", "4", "5"]);
});

test("GitHub: a next-page link may neither leave the origin nor go in a circle", async () => {
  const [tracker, other] = [await trackerStandIn("github"), await localServer(() => ({ body: [] }))];
  for (const [origin, problem] of [
    [other.url, /points to/],
    [tracker.url, /never end/],
  ]) {
    tracker.onPage = () => ({ headers: { link: `<${origin}/repositories/7/issues?page=2>; rel="next"` }, body: [] });
    expect((await fetchFrom(tracker.settings)).error.message).toMatch(problem);
  }
  expect(other.requests).toEqual([]);
});

test.each(["jira", "jira-data-center"])("S8: %s's empty list fails even when no header gives it away", async (type) => {
  const tracker = await trackerStandIn(type);
  tracker.onPage = () => void Object.assign(tracker, { token: "renewed", hidesLoginFailure: true });
  expect((await fetchFrom(tracker.settings)).error.code).toBe("source_unauthorized");
});

test("Jira: a filter keeps its quoted text and loses its own order", async () => {
  const tracker = await trackerStandIn("jira", someTasks(1));
  await fetchFrom({ ...tracker.settings, jql: 'summary ~ "order by \\"x\\"" OR labels = a\nOrder By updated DESC' });
  expect(tracker.requests.find(({ body }) => body).body.jql).toBe(
    'project = "OPS" AND (summary ~ "order by \\"x\\"" OR labels = a) ORDER BY created ASC, key ASC',
  );
});

test("Linear: errors beside data in a 200 fail the fetch, and deleted issues don't count", async () => {
  const tracker = await trackerStandIn("linear", someTasks(3));
  tracker.tasks[0].trashed = true;
  expect(idsOf(await fetchFrom(tracker.settings))).toEqual(["OPS-2", "OPS-3"]);
  const data = { result: { nodes: [], pageInfo: { hasNextPage: false } } };
  tracker.onPage = () => ({ body: { data, errors: [{ message: "A resolver failed" }] } });
  expect((await fetchFrom(tracker.settings)).error.message).toContain("A resolver failed");
});

test("input names a source, never an address", async () => {
  const tracker = await trackerStandIn("github");
  const { error } = await fetchFrom(tracker.settings, { source: `live:${tracker.url}` });
  expect(error).toMatchObject({ code: "unknown_source", message: expect.stringContaining("Sources: team") });
  expect(tracker.requests).toEqual([]);
});

test.each([
  ["github", { repo: "acme/app/../../user" }, /repo.*owner\/name/],
  ["github", { token: `${TOKEN}\nx` }, /token.*one line/],
  ["jira", { project: 'OPS" OR project = "HR' }, /project.*a key/],
  ["jira", { project: undefined }, /`project`, `jql` or both/],
  ["linear", { taem: "OPS" }, /taem.*team/],
])("%s: the settings %o are refused before any request", async (type, wrong, problem) => {
  const tracker = await trackerStandIn(type);
  const { error } = await fetchFrom({ ...tracker.settings, ...wrong });
  expect([error.code, error.message, tracker.requests]).toEqual(["invalid_config", expect.stringMatching(problem), []]);
});

test("a source of your own needs only `fetch`, which must give a list", async () => {
  const issues = [{ id: "7", title: "Pump", status: "Open" }];
  expect((await fetchFrom({ fetch: () => issues })).artifacts.tasks).toEqual([{ ...issues[0], state: "todo" }]);
  expect((await fetchFrom({ fetch: () => ({ issues }) })).error.code).toBe("unreadable_tasks");
});
