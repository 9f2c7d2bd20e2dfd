import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, tempDir } from "../support/project.js";
import { served } from "./support.js";

const SAMPLES = [
  "data_cleaner/sample.csv",
  "work_order_dispatcher/sample-orders.csv",
  "work_order_dispatcher/sample-people.yaml",
];

test("the cleaner and the dispatcher stay inside the allowed folder, from the API and from a form", async () => {
  const [projectDir, allowed, other] = [tempDir(), tempDir(), tempDir()];
  const [[source, orders, people], outside] = [allowed, other].map((dir) =>
    SAMPLES.map((sample) => {
      const path = join(dir, sample.split("/")[1]);
      cpSync(join(ROOT, "skills", sample), path);
      return path;
    }),
  );
  symlinkSync(other, join(allowed, "link"));
  const { runtime, api, page } = served(undefined, { folders: [allowed] }, { projectDir });
  const outcomes = async (skill, input) => {
    const typed = Object.entries(input).map(([name, value]) => [`value/${name}`, value]);
    const { location } = await page(`/skills/${skill}/run`, typed);
    const results = [
      await runtime.waitFor(location.split("/").at(-1)),
      (await api(`/skills/${skill}/runs`, { input })).body,
    ];
    return results.map(({ status, error }) => error?.code ?? status);
  };

  expect(await outcomes("data_cleaner", { source })).toEqual(["success", "success"]);
  expect(await outcomes("work_order_dispatcher", { orders, people })).toEqual(["success", "success"]);
  for (const [skill, input] of [
    ["data_cleaner", { source: outside[0] }],
    ["data_cleaner", { source, output: join(other, "new.csv") }],
    ["data_cleaner", { source, output: join(allowed, "link/new/new.csv") }],
    ["work_order_dispatcher", { orders: outside[1], people }],
    ["work_order_dispatcher", { orders, people: outside[2] }],
  ])
    expect(await outcomes(skill, input)).toEqual(["path_not_allowed", "path_not_allowed"]);
  expect(readdirSync(other)).toHaveLength(SAMPLES.length);
});
