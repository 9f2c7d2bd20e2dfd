// A worker with many schedules: its start, its idle cost, and a minute in which they all fall due.
// Usage: npm run bench -- schedules [COUNT] [IDLE_SECONDS]
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createRuntime } from "skillwright";
import { settableClock } from "skillwright/testing";
import { z } from "zod";

const [count = 1000, idleSeconds = 10] = process.argv.slice(2).map(Number);

async function timed(work) {
  const [cpu, began] = [process.cpuUsage(), performance.now()];
  await work();
  const { user, system } = process.cpuUsage(cpu);
  return { ms: Math.round(performance.now() - began), cpuMs: Math.round((user + system) / 1000) };
}

async function measure(size, seconds) {
  const projectDir = mkdtempSync(join(tmpdir(), "skillwright-bench-"));
  const entry = (n) => `  team_${n}:\n    cron: 5 9 * * MON\n    skill: report\n    input: { team: ${n} }\n`;
  mkdirSync(join(projectDir, "index"));
  writeFileSync(
    join(projectDir, "index/schedules.yaml"),
    `timezone: Asia/Shanghai\nschedules:\n${Array.from({ length: size }, (_, n) => entry(n)).join("")}`,
  );
  let runs = 0;
  const skill = { name: "report", description: "Use to count.", input: z.any(), procedure: ["add"], add: () => ++runs };
  const clock = settableClock("2026-03-01T00:00Z");
  const runtime = createRuntime({ skills: [skill], projectDir, clock });
  const rows = {
    "first worker --once": await timed(() => runtime.workOnce()),
    "later worker --once": await timed(() => runtime.workOnce()),
    list: await timed(() => runtime.schedules.list()),
  };
  await runtime.startWorker();
  // Long enough for the garbage of the start to be collected.
  await sleep(seconds * 1000);
  rows[`idle for ${seconds} s`] = await timed(() => sleep(seconds * 1000));
  clock.set("2026-03-02T01:05Z");
  rows["all due at once (up to 1 s is the poll)"] = await timed(async () => {
    while (runs < size) await sleep(5);
  });
  await runtime.close();
  rmSync(projectDir, { recursive: true });
  if (runs !== size) throw new Error(`${size} schedules made ${runs} runs`);
  return rows;
}

await measure(1, 0);
for (const size of [0, count]) {
  console.log(`${size} schedules`);
  console.table(await measure(size, idleSeconds));
}
