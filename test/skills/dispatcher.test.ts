import { join } from "node:path";
import fc from "fast-check";
import { WorkOrderDispatcher } from "skillwright/skills";
import { scriptedModel } from "skillwright/testing";
import { describe, expect, test } from "vitest";
import { cli, ROOT, tempDir, tempProject, writeFiles } from "../support/project.js";
import { testRuntime } from "../support/runtime.js";

const MONDAY_TEN = "2027-01-04T10:00:00Z";

function dispatcher(options = {}) {
  const runtime = testRuntime([WorkOrderDispatcher], options);
  const run = (orders, people, more = {}) =>
    runtime.runSkill("work_order_dispatcher", { input: { orders, people, at: MONDAY_TEN, timezone: "UTC", ...more } });
  return Object.assign(run, { runtime });
}

const order = (id, type, more = {}) => ({ id, title: `Order ${id}`, type, priority: "medium", ...more });
const person = (name, skills, capacity, more = {}) => ({ name, skills, capacity, ...more });
const who = ({ artifacts, error }) =>
  error ?? Object.fromEntries(artifacts.assignments.map((each) => [each.order, each.person]));

test("the sample runs from the command line, with no key", async () => {
  const sample = (name) => join(ROOT, "skills/work_order_dispatcher", name);
  const flags = ["--orders", sample("sample-orders.csv"), "--people", sample("sample-people.yaml"), "--at", MONDAY_TEN];
  const result = JSON.parse((await cli(tempProject(), ["run", "work_order_dispatcher", ...flags, "--json"])).stdout);
  expect(Object.keys(who(result))).toEqual(["WO-1", "WO-5", "WO-3", "WO-7", "WO-2"]);
  expect(who(result)["WO-3"]).toBe("tech-2");
  expect(result.artifacts.unassigned).toMatchObject([
    { order: "WO-6", cause: "off_duty" },
    { order: "WO-8", cause: "no_skill" },
  ]);
  expect(result.risks.map(({ code }) => code)).toEqual(["decision_fallback", "orders_unassigned"]);
});

describe("assigning", () => {
  test("urgent, then near-deadline orders get what room there is", async () => {
    const orders = [
      order("high", "a", { priority: "high" }),
      order("due", "a", { priority: "low", due: "2027-01-05" }),
      order("urgent", "a", { priority: "urgent" }),
    ];
    const result = await dispatcher()(orders, [person("p", ["a"], 2)]);
    expect(Object.keys(who(result))).toEqual(["urgent", "due"]);
    expect(result.artifacts.unassigned).toMatchObject([{ order: "high", cause: "no_capacity" }]);
  });

  test("the most spare capacity wins, counting work already held under any name", async () => {
    const orders = [
      order("1", "a"),
      order("2", "a", { assignee: "P@example.com" }),
      order("3", "a", { assignee: "q", status: "Done" }),
    ];
    const people = [person("p", ["A"], 4, { email: "p@example.com", held: 1 }), person("q", "a; b", 3)];
    expect(
      who(
        await dispatcher()(
          orders.map((each) => ({ status: "Open", ...each })),
          people,
        ),
      ),
    ).toEqual({ 1: "q" });
  });

  test("a specialist is kept for what only they can take", async () => {
    const orders = [order("common", "a", { priority: "urgent" }), order("rare-1", "b"), order("rare-2", "b")];
    const result = await dispatcher()(orders, [person("specialist", ["a", "b"], 3), person("other", ["a"], 2)]);
    expect(who(result)).toEqual({ common: "other", "rare-1": "specialist", "rare-2": "specialist" });
  });

  test("S14: with nobody on shift the order stays unassigned, with the reason and a risk", async () => {
    const people = [person("p", ["a"], 5, { shifts: "Mon-Fri 09:00-17:00", timezone: "Asia/Shanghai" })];
    const result = await dispatcher()([order("1", "a", { priority: "urgent" })], people);
    expect(result.artifacts.unassigned).toMatchObject([
      { cause: "off_duty", reason: expect.stringContaining("1 off shift") },
    ]);
    expect(result.risks).toMatchObject([{ code: "orders_unassigned", severity: "high" }]);
  });

  test("for any team, no hard limit is broken, no move would place a leftover, and a second run adds nothing", async () => {
    const run = dispatcher();
    const skills = ["a", "b", "c", "d"];
    const priorities = ["urgent", "high", "medium", "low"];
    const rosters = [{}, {}, { shifts: "Mon 09:00-11:00" }, { shifts: "Tue-Sun" }, { leave: "2027-01-04" }];
    const team = fc.array(fc.tuple(fc.subarray(skills, { minLength: 1 }), fc.nat(4), fc.nat(4)), {
      minLength: 1,
      maxLength: 7,
    });
    const work = fc.array(fc.tuple(fc.constantFrom(...skills), fc.nat(3), fc.nat(30)), {
      minLength: 1,
      maxLength: 24,
      size: "max",
    });
    const property = fc.asyncProperty(team, work, async (members, jobs) => {
      const people = members.map(([has, capacity, roster], n) => person(`p${n}`, has, capacity, rosters[roster]));
      const orders = jobs.map(([type, rank, holder], n) =>
        order(`o${n}`, type, { priority: priorities[rank], assignee: people[holder]?.name ?? "" }),
      );
      const made = who(await run(orders, people));
      const after = orders.map((each) => ({ ...each, assignee: made[each.id] ?? each.assignee }));
      const load = ({ name }) => after.filter(({ assignee }) => assignee === name).length;
      const able = ({ type }) => people.filter((each, n) => each.skills.includes(type) && members[n][2] < 3);
      const fresh = after.filter(({ id }) => id in made);

      for (const each of fresh) {
        const holder = able(each).find(({ name }) => name === each.assignee);
        expect(orders.find(({ id }) => id === each.id).assignee).toBe("");
        expect(load(holder)).toBeLessThanOrEqual(holder.capacity);
      }
      for (const left of after.filter(({ assignee }) => assignee === "")) {
        // Everybody who could be freed for it, by any chain of moves, is full of work that is at least as urgent.
        const reachable = new Set(able(left));
        for (const holder of reachable) {
          expect(load(holder)).toBeGreaterThanOrEqual(holder.capacity);
          for (const held of fresh.filter(({ assignee }) => assignee === holder.name)) {
            expect(priorities.indexOf(held.priority)).toBeLessThanOrEqual(priorities.indexOf(left.priority));
            for (const other of able(held)) reachable.add(other);
          }
        }
      }
      expect(who(await run(after, people))).toEqual({});
    });
    await fc.assert(property, { seed: 5, numRuns: 200 });
  });
});

describe("people", () => {
  const availableWith = async (roster, at = MONDAY_TEN) => {
    const result = await dispatcher()([order("1", "a")], [person("p", ["a"], 1, roster)], { at });
    return result.error?.message ?? result.artifacts.people[0].available;
  };

  test.each([
    [{ shifts: "mon–fri 9am to 5pm" }, true],
    [{ shifts: "Mon, Wed 08:00-09:30, 10:00-12:00" }, true],
    [{ shifts: "Mon 08:00-10:00" }, false],
    [{ shifts: "Sun 22:00-11:00" }, true],
    [{ shifts: "Mon 22:00-11:00" }, false],
    [{ shifts: "Sun 22:00-11:00", leave: "2027-01-03" }, false],
    [{ shifts: "Fri-Mon" }, true],
    [{ shifts: "周一至周五 18：00-20：00", timezone: "Asia/Shanghai" }, true],
    [{ shifts: [{ days: ["Mon", "Tue"], start: "02:00", end: "03:00", timezone: "America/Los_Angeles" }] }, true],
    [{ leave: [{ from: "2026-12-28", to: "2027-01-04" }] }, false],
    [{ leave: "2026/12/1 - 2027/1/3; 2027年1月5日" }, true],
    [{ leave: "2027-01-05", timezone: "Pacific/Kiritimati" }, false],
    [{ leave: "28/12/2026 to Jan 4, 2027" }, false],
    [{ leave: "2027-01-01/2027-01-03, 5.1.2027" }, true],
    [{ shifts: "Mon 9-5" }, expect.stringContaining('people[0]: "Mon 9-5" is not a shift')],
    [{ shifts: "mornings" }, expect.stringContaining("not a shift")],
    [{ leave: "01/04/2027" }, expect.stringContaining("year first")],
    [{ timezone: "Berlin" }, expect.stringContaining('not "Berlin"')],
    [{ capacity: "many" }, expect.stringContaining("capacity must be a whole number")],
  ])("%j on Monday at 10:00 UTC", async (roster, expected) => {
    expect(await availableWith(roster)).toEqual(expected);
  });

  test("a shift keeps to the wall clock across a clock change", async () => {
    const roster = { shifts: "09:00-10:00", timezone: "Europe/Berlin" };
    expect([
      await availableWith(roster, "2026-03-28T08:30:00Z"),
      await availableWith(roster, "2026-03-29T08:30:00Z"),
    ]).toEqual([true, false]);
  });

  test("YAML and CSV give the same team, and a mistake names its line", async () => {
    const dir = tempDir();
    writeFiles(dir, {
      "a.yaml": "p:\n  skills: [a, b]\n  capacity: 1\nq:\n  skills: a\n  capacity: 2\n  leave: [2027-01-04]\n",
      "b.csv": "Team roster\n\n姓名;Skills;Max orders;Time off\np;a, b;1;\n\nq;a;2;2027-01-04\n",
      "c.yaml": "- name: p\n  capacity: 1\n- name: P\n  capacity: 1\n",
    });
    const run = (name) => dispatcher()([order("1", "a"), order("2", "a")], join(dir, name));
    expect([who(await run("a.yaml")), who(await run("b.csv"))]).toEqual([{ 1: "p" }, { 1: "p" }]);
    expect((await run("c.yaml")).error.message).toContain("line 3: P is listed twice");
  });
});

test("the model reads only orders whose fields are silent, in bounded batches, and fields go first", async () => {
  const model = scriptedModel(({ messages }) => {
    const numbers = [...messages[0].text.matchAll(/"n":(\d+)/g)].map(([, n]) => Number(n));
    return { answer: { orders: numbers.map((n) => ({ n, skill: "b", urgency: "high" })) } };
  });
  const vague = Array.from({ length: 60 }, (_, n) => ({
    id: `v${n}`,
    title: `Vague ${n}`,
    type: "Task",
    description: "word ".repeat(5000),
  }));
  const orders = [order("stated", "a"), order("half", "a", { priority: "" }), ...vague];
  const { artifacts } = await dispatcher({ model })(orders, [person("p", ["a"], 9), person("q", ["b"], 99)]);
  expect(artifacts.people.map(({ added }) => added)).toEqual([2, 60]);
  expect(artifacts.assignments.find((each) => each.order === "half")).toMatchObject({ skills: ["a"], urgency: "high" });
  const prompts = model.requests.map(({ messages }) => messages[0].text);
  expect(prompts).toHaveLength(3);
  expect(prompts.join()).not.toContain("Order stated");
  expect(Math.max(...prompts.map((text) => text.length))).toBeLessThan(15_000);
});

test("it writes only when asked and approved, and reports what the tracker really shows", async () => {
  const desk = [order("1", "a"), order("ignored", "a"), order("raced", "a")];
  const find = (id) => desk.find((each) => each.id === id);
  const source = {
    fetch: () => desk,
    assign: (id, name) => void (id !== "ignored" && Object.assign(find(id), { assignee: name })),
    assignees: (id) => (find(id).assignee ? [{ name: find(id).assignee }] : []),
  };
  const run = dispatcher({ services: { sources: { desk: source } } });
  const people = [person("p", ["a"], 3)];
  expect((await run("live:desk", people)).artifacts).toMatchObject({
    applied: false,
    summary: "3 proposed, 0 left unassigned.",
  });
  await run.runtime.answer((await run("live:desk", people, { apply: true })).runId, false);
  expect(desk.some(({ assignee }) => assignee)).toBe(false);

  const { runId, question } = await run("live:desk", people, { apply: true });
  expect(question.text).toContain("Order 1 → p");
  find("raced").assignee = "somebody";
  const { artifacts } = await run.runtime.answer(runId, true);
  expect(artifacts).toMatchObject({
    applied: true,
    assignments: [{ order: "1", status: "assigned" }],
    unassigned: [
      { order: "ignored", cause: "refused" },
      { order: "raced", cause: "taken" },
    ],
  });
  expect(desk.map(({ assignee }) => assignee)).toEqual(["p", undefined, "somebody"]);
  await expect(run(desk, people, { apply: true })).rejects.toMatchObject({ code: "invalid_input" });
});
