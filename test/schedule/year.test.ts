import fc from "fast-check";
import { deliver } from "skillwright/connectors";
import { expect, test } from "vitest";
import { chatStandIn } from "../support/channels.js";
import { scheduled, WEEKLY } from "./support.js";

const DAY = 86_400_000;
const START = Date.parse("2026-01-01T00:00Z");
// Berlin is an hour further ahead from 29 March to 25 October.
const MONDAYS = Array.from({ length: 52 }, (_, week) => {
  const day = new Date(START + (4 + 7 * week) * DAY).toISOString().slice(0, 10);
  return `${day}T0${day > "2026-03-29" && day < "2026-10-25" ? 7 : 8}:05:00.000Z`;
});

test.each([
  ["all", 1],
  ["latest", 2],
])(
  "a year of weekly slots, with outages and two workers, gives each report once (missed: %s)",
  async (missed, seed) => {
    const hook = await chatStandIn("webhook");
    const work = (step) => deliver(step, ["team"], { title: step.run.trigger.slot });
    const weekly = { ...WEEKLY, timezone: "Europe/Berlin", missed };
    const { open, clock, ops, told, runtime } = scheduled("2026-01-01T00:00Z", { weekly }, { work });
    const services = { channels: { ops, team: hook.settings } };
    // The second worker's clock is three minutes fast.
    const fastClock = { now: () => new Date(clock.now().getTime() + 180_000) };
    const workers = [open(undefined, { services }), open(undefined, { services, clock: fastClock })];
    const workTogether = (some = workers) => Promise.all(some.map((worker) => worker.workOnce()));

    const dice = fc.sample(fc.noBias(fc.nat(99)), { seed, numRuns: 365 });
    await workTogether();
    for (let day = 0; day < 365; day++) {
      clock.set(new Date(START + day * DAY + (7 * 60 + 3 + (dice[day] % 3) * 60) * 60_000));
      if (dice[day] < 3) day += 10 + 6 * dice[day];
      else await workTogether(dice[day] < 30 ? [workers[dice[day] % 2]] : workers);
      if (dice[day] > 95) await runtime.prune({ olderThan: "2w" });
    }
    clock.set("2026-12-31T23:00Z");
    await workTogether();

    const reported = () => hook.messages.map(({ body }) => body.title);
    if (missed === "latest") {
      const lost = MONDAYS.filter((slot) => !reported().includes(slot));
      expect(lost.length).toBeGreaterThan(2);
      for (const slot of lost) expect(told.filter((text) => text.includes(`Mon ${slot.slice(0, 10)}`))).toHaveLength(1);
      expect(await runtime.schedules.backfill("weekly", { from: "2026-01-01" })).toEqual(
        lost.map((slot) => new Date(slot)),
      );
      await workTogether();
    }
    expect(missed === "all" ? reported() : reported().sort()).toEqual(MONDAYS);
  },
  120_000,
);
