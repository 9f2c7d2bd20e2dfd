import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { cli, tempProject } from "../support/project.js";

const shared = process.env.SKILLWRIGHT_SHARED;
const folder = resolve(shared ?? "", "data/trackers");
const entries = shared ? JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")) : [{}];

describe.skipIf(!shared)("real exports, through the command line", () => {
  test.each(entries)("$file: $why", async ({ file, input, expect: figures, refuse }) => {
    const dir = tempProject();
    const json = JSON.stringify({ source: join(folder, file), ...input });
    const { code, stdout } = await cli(dir, ["run", "weekly_report_generator", "--input", json, "--json"]);
    const { artifacts, error } = JSON.parse(stdout);
    expect([code, existsSync(join(dir, "reports"))]).toEqual(refuse ? [1, false] : [0, true]);
    if (refuse) {
      // The child run's id, at the end, could hold the text by chance.
      expect(error.message.replace(/\(in fetch_task_records.*/, "").replaceAll(file, "")).toContain(refuse);
      return;
    }
    const { records, created, completed } = artifacts.totals;
    const { done, cancelled } = artifacts.byStatus;
    expect({ records, created, completed, done, cancelled }).toEqual(figures);
  });
});
