import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { ask, call } from "skillwright";
import { expect, test } from "vitest";
import { z } from "zod";
import { tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

const pageIn = (folder) => readFileSync(join(folder, "progress.md"), "utf8");
const noting = skillOf("noting", {
  write({ input, note, workspace }) {
    writeFileSync(join(workspace(), input), input);
    note({ done: input });
  },
  read: ({ notes, workspace }) => ({ notes: notes(), folder: workspace(), page: pageIn(workspace()) }),
});
const runtimeWith = (skills, options = {}) => testRuntime([noting, ...skills], { workspaces: tempDir(), ...options });

test("children's notes reach later steps and progress.md once each, as they are committed", async () => {
  const parent = skillOf("parent", {
    begin: ({ note }) => note({ done: "Began\nwell", files: ["a", "b"], next: ["Use UTC"], open: ["Which port?"] }),
    both: () => call([call(noting, "one"), call(noting, "two")], { concurrency: 1 }),
    end: ({ notes, workspace }) => [notes(), pageIn(workspace())],
  });
  const { artifacts } = await runtimeWith([parent]).runSkill("parent", { input: {} });
  const all = "- Began well\n  - Files: a, b\n  - Next: Use UTC\n  - Open: Which port?\n- one\n- two";
  expect(artifacts.end).toEqual([all, `# Progress\n\n${all}\n`]);
  expect(artifacts.both[1].read).toMatchObject({ notes: all, page: `# Progress\n\n${all}\n` });
});

test("a retry doubles no note", async () => {
  let tries = 0;
  const flaky = skillOf("flaky", {
    work({ note }) {
      note({ done: "flaky" });
      if (++tries === 1) throw new Error("Not yet.");
    },
  });
  const parent = skillOf("parent", {
    both: () => call([call(noting, "one"), call(flaky, 0)], { concurrency: 1 }),
    end: ({ notes, workspace }) => [notes(), pageIn(workspace())],
  });
  const runtime = runtimeWith([parent]);
  const failed = await runtime.runSkill("parent", { input: {} });
  expect((await runtime.retry(failed.runId)).artifacts.end).toEqual([
    "- one\n- flaky",
    "# Progress\n\n- one\n- flaky\n",
  ]);
});

const pausing = skillOf("pausing", {
  first: () => call(noting, "one"),
  pause: () => ask({ question: "Go on?", answer: z.boolean() }),
  last: ({ workspace }) => pageIn(workspace()),
});

test("a resumed run mends progress.md from its rows", async () => {
  const workspaces = tempDir();
  const runtime = runtimeWith([pausing], { workspaces });
  const { runId } = await runtime.runSkill("pausing", { input: {} });
  writeFileSync(join(workspaces, runId, "progress.md"), "Everything is done.");
  expect((await runtime.answer(runId, true)).artifacts.last).toBe("# Progress\n\n- one\n");
});

test("a run whose workspace is gone fails instead of going on in an empty one", async () => {
  const workspaces = tempDir();
  const runtime = runtimeWith([pausing], { workspaces });
  const { runId } = await runtime.runSkill("pausing", { input: {} });
  rmSync(join(workspaces, runId), { recursive: true });
  expect((await runtime.answer(runId, true)).error.code).toBe("workspace_missing");
});

test("the summary keeps to its budget, and gives the newest note most room", async () => {
  const skill = skillOf("many", {
    write: ({ input, note }) => input.notes.forEach(note),
    read: ({ input, notes }) => notes(input.budget),
  });
  const runtime = runtimeWith([skill]);
  const summary = async (input) => (await runtime.runSkill("many", { input })).artifacts.read;
  const notes = Array.from({ length: 100 }, (_, n) => ({ done: `Task ${n}`, next: [`Mind ${n}`] }));
  expect(await summary({ notes, budget: 300 })).toMatch(
    /^\(\d+ earlier notes are in progress.md\)\n- Task \d+\n- Task[\s\S]*- Task 99\n {2}- Next: Mind 99$/,
  );

  const note = fc.record({ done: fc.string({ maxLength: 300 }), open: fc.array(fc.string()) });
  const input = fc.record({ notes: fc.array(note), budget: fc.nat(600) }, { noNullPrototype: true });
  const fits = fc.asyncProperty(input, async (each) => (await summary(structuredClone(each))).length <= each.budget);
  await fc.assert(fits, { seed: 1, numRuns: 50 });
});

test("a malformed note is refused", async () => {
  const runtime = runtimeWith([skillOf("careless", { write: ({ note }) => note("done") })]);
  expect((await runtime.runSkill("careless", { input: {} })).error.code).toBe("invalid_note");
});

test("later runs pick up a workspace with its notes, and it is pruned with the last of them", async () => {
  const workspaces = tempDir();
  let day = 0;
  const runtime = runtimeWith([], { workspaces, clock: { now: () => new Date(day * 864e5) } });
  const runOn = (when, input, workspace?) => {
    day = when;
    return runtime.runSkill("noting", { input, workspace });
  };
  const first = await runOn(1, "one");
  await runOn(2, "two", first.runId);
  const third = await runOn(10, "three", first.runId);
  expect(third.artifacts.read.notes).toBe("- one\n- two\n- three");
  await expect(runtime.runSkill("noting", { input: "x", workspace: first.runId, tenant: "other" })).rejects.toThrow(
    "earlier run of this tenant",
  );

  expect(await runtime.prune({ olderThan: "5d" })).toBe(2);
  const fourth = await runOn(20, "four", third.runId);
  expect(await runtime.prune({ olderThan: "5d" })).toBe(1);
  expect(fourth.artifacts.read.page).toBe("# Progress\n\n- one\n- two\n- three\n- four\n");
  expect(existsSync(join(first.artifacts.read.folder, "one"))).toBe(true);
  day = 30;
  await runtime.prune({ olderThan: "5d" });
  expect(readdirSync(workspaces)).toEqual([]);
});
