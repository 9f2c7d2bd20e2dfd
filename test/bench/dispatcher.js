// work_order_dispatcher on generated teams, through runSkill on a SQLite file. A scripted model answers at once.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRuntime } from "skillwright";
import { WorkOrderDispatcher } from "skillwright/skills";
import { scriptedModel } from "skillwright/testing";

const skill = (n) => `trade-${Math.floor(((n * 2654435761) % 1600) ** 0.5)}`;
const model = scriptedModel(({ messages }) => {
  const asked = [...messages[0].text.matchAll(/"n":(\d+),"text":"Job (\d+)/g)];
  return { answer: { orders: asked.map(([, n, job]) => ({ n: Number(n), skill: skill(job), urgency: "high" })) } };
});

const dir = mkdtempSync(join(tmpdir(), "skillwright-bench-"));
const runtime = createRuntime({ skills: [WorkOrderDispatcher], store: join(dir, "runs.db"), model });
for (const [count, team, stated] of [
  [100, 400, true],
  [10_000, 500, true],
  [10_000, 500, false],
  [100_000, 5000, true],
]) {
  const people = Array.from({ length: team }, (_, n) => ({
    name: `tech-${n}`,
    skills: [`trade-${n % 40}`, skill(n * 7), skill(n * 13)].slice(0, 1 + (n % 3)),
    capacity: 10 + (n % 25),
    timezone: ["Europe/Berlin", "Asia/Shanghai", "UTC"][n % 3],
    shifts: n % 7 ? "Mon-Fri 08:00-20:00" : "Sat-Sun",
  }));
  const orders = Array.from({ length: count }, (_, n) => ({
    id: `WO-${n}`,
    title: `Job ${n}`,
    ...(stated && { type: skill(n), priority: ["urgent", "high", "medium", "low"][n % 4] }),
    due: `2027-01-${10 + (n % 19)}`,
  }));
  const began = performance.now();
  const { artifacts, error } = await runtime.runSkill("work_order_dispatcher", {
    input: { orders, people, at: "2027-01-04T10:00:00Z" },
  });
  const time = Math.round(performance.now() - began);
  console.log(
    `${count} orders, ${team} people, ${stated ? "kinds in fields" : "kinds read in batches"}: ${time} ms. ${error?.message ?? artifacts.summary}`,
  );
}
await runtime.close();
rmSync(dir, { recursive: true });
