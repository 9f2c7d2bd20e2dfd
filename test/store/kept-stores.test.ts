import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { settableClock } from "skillwright/testing";
import { expect, test } from "vitest";
import { schedules, skills } from "../fixtures/skills.js";
import { ROOT, tempDir } from "../support/project.js";
import { testRuntime } from "../support/runtime.js";
import { postgresUrl } from "../support/stores.js";

const FIXTURES = join(ROOT, "test/fixtures");
const kept = readdirSync(FIXTURES).filter((name) => name.endsWith(".db"));

test.skipIf(postgresUrl).each(kept)("%s opens whole, and its unfinished runs go on", async (name) => {
  const store = join(tempDir(), "runs.db");
  copyFileSync(join(FIXTURES, name), store);
  // Its model has no credentials, so any decision must come from the store.
  const runtime = testRuntime(skills, { store, schedules, clock: settableClock("2027-01-05T00:00:00Z") });
  const gather = { seen: new Date(0), tags: new Set(["shop"]), serial: 2n ** 64n };

  const finished = await runtime.runSkill("ticket", { input: "Checkout is down", key: "finished" });
  expect(finished.artifacts).toEqual({ gather, rate: "high", escalate: { confirm: true } });
  expect(Buffer.from(await runtime.readFile(finished.runId, "ticket.txt")).toString()).toBe("工单");

  const [waiting] = await runtime.listRuns({ status: "need_human_input" });
  expect(waiting).toMatchObject({ tenant: "acme", question: { text: "Page for high?" } });
  expect((await runtime.answer(waiting.id, false)).artifacts).toEqual({
    gather,
    rate: "high",
    escalate: { confirm: false },
  });

  const [failed] = await runtime.listRuns({ status: "failed" });
  expect((await runtime.retry(failed.id, { services: { receipt: "second" } })).artifacts).toEqual({ send: "first" });

  const corrected = await runtime.runSkill("ticket", { input: "Checkout is down" });
  expect(corrected.question.text).toBe("Page for low?");

  await runtime.workOnce();
  expect(await runtime.listRuns({ skill: "page" })).toMatchObject([{ question: { text: "Page for queued?" } }]);
  expect(await runtime.listRuns({ skill: "tick" })).toMatchObject([{ trigger: { slot: "2027-01-04T09:00:00.000Z" } }]);
});
