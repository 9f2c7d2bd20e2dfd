import { WorkOrderDispatcher } from "skillwright/skills";
import { describe, expect, test } from "vitest";
import { testRuntime } from "../../support/runtime.js";
import { PEOPLE, TRACKER_TYPES, trackerStandIn } from "../../support/trackers.js";
import { assignIn, assigningRuntime, idIn } from "./support.js";

const isWrite = ({ url, body }) => /assignees?$/.test(url.pathname) || body?.query?.startsWith("mutation");

describe.each(TRACKER_TYPES)("%s", (type) => {
  const to = (number, person) => ({ id: idIn(type, number), person });

  test("it assigns what nobody holds, says why not otherwise, and writes nothing the second time", async () => {
    const tracker = await trackerStandIn(type);
    const wanted = [to(2, "dev-2"), to(6, PEOPLE[3].name), to(1, "dev-3"), to(10, "dev"), to(999, "dev-1")];
    const results = await assignIn(tracker.settings, [...wanted, { id: "2/../6", person: "dev-1" }]);
    expect(results.map(({ status }) => status)).toEqual([
      "assigned",
      "assigned",
      "taken",
      "refused",
      "refused",
      "refused",
    ]);
    expect(results[2].problem).toBe("Held by dev-1.");
    expect([1, 5, 0, 9].map((at) => tracker.tasks[at].person)).toEqual([PEOPLE[1], PEOPLE[3], PEOPLE[0], undefined]);

    tracker.requests.length = 0;
    expect(await assignIn(tracker.settings, wanted.slice(0, 3))).toEqual(results.slice(0, 3));
    expect(tracker.requests.filter(isWrite)).toEqual([]);
  });

  test("reading back shows a write that was accepted and dropped", async () => {
    const tracker = Object.assign(await trackerStandIn(type), { ignoresWrites: true });
    const [result] = await assignIn(tracker.settings, [to(2, "dev-2")]);
    expect(result).toMatchObject({ status: "refused", problem: expect.stringContaining("still unassigned") });
  });

  test("the dispatcher places the open orders once approved, and a second run changes nothing", async () => {
    const tracker = await trackerStandIn(type);
    const runtime = testRuntime([WorkOrderDispatcher], { services: { sources: { team: tracker.settings } } });
    const input = { orders: "live:team", people: [{ name: "dev-2", capacity: 50 }], apply: true };
    const { runId } = await runtime.runSkill("work_order_dispatcher", { input });
    expect(tracker.requests.filter(isWrite)).toEqual([]);
    const { artifacts } = await runtime.answer(runId, true);
    expect(artifacts.assignments.length).toBeGreaterThan(0);
    for (const { order } of artifacts.assignments)
      expect(tracker.tasks.find(({ number }) => idIn(type, number) === order).person).toBe(PEOPLE[1]);
    expect((await runtime.runSkill("work_order_dispatcher", { input })).artifacts.assignments).toEqual([]);
    expect(tracker.requests.filter(isWrite)).toHaveLength(artifacts.assignments.length);
  });

  test("an expired token fails the step", async () => {
    const tracker = Object.assign(await trackerStandIn(type), { token: "renewed" });
    const { error } = await assigningRuntime(tracker.settings).runSkill("assigning", { input: [to(2, "dev-2")] });
    expect(error.code).toBe("source_unauthorized");
  });

  test.skipIf(type === "github")(
    "a name that two people share is refused, and an id or address tells them apart",
    async () => {
      const tracker = await trackerStandIn(type);
      const results = await assignIn(tracker.settings, [to(2, "twin"), to(6, PEOPLE[5].id), to(10, PEOPLE[4].email)]);
      expect(results.map(({ status }) => status)).toEqual(["refused", "assigned", "assigned"]);
      expect([1, 5, 9].map((at) => tracker.tasks[at].person)).toEqual([undefined, PEOPLE[5], PEOPLE[4]]);
    },
  );
});

test("a retry goes on from the assignment that failed", async () => {
  const [held, asked] = [new Map(), []];
  const runtime = assigningRuntime({
    fetch: () => [],
    assignees: (id) => (held.has(id) ? [{ name: held.get(id) }] : []),
    assign(id, person) {
      if (asked.push(id) === 2) throw new Error("Down");
      held.set(id, person);
    },
  });
  const { runId, status } = await runtime.runSkill("assigning", {
    input: ["a", "b"].map((id) => ({ id, person: "dev-1" })),
  });
  held.clear();
  expect([status, (await runtime.retry(runId)).status, asked]).toEqual(["failed", "success", ["a", "b", "b"]]);
});

test("a source that only reads says so", async () => {
  const { error } = await assigningRuntime({ fetch: () => [] }).runSkill("assigning", { input: [] });
  expect(error.message).toContain("can't assign");
});
