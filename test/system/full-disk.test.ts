import { spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

test("a full disk gives a clear error, and the run goes on once there is room", async ({ skip }) => {
  const disk = tempDir();
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]).status !== 0)
    skip("needs to mount a small tmpfs");
  onTestFinished(() => void spawnSync("umount", [disk]));

  const filler = join(disk, "filler");
  const first = vi.fn(() => "kept");
  const fill = vi.fn(() => {
    if (fill.mock.calls.length === 1) expect(() => writeFileSync(filler, Buffer.alloc(2 ** 23))).toThrow("ENOSPC");
    return "x".repeat(200_000);
  });
  const runtime = testRuntime([skillOf("s", { first, fill, last() {} })], { store: join(disk, "runs.db"), lease: 200 });
  await expect(runtime.runSkill("s", { input: {} })).rejects.toMatchObject({
    code: "store_full",
    message: expect.stringContaining("full disk"),
  });

  rmSync(filler);
  const [{ id }] = await runtime.listRuns();
  expect(await runtime.waitFor(id)).toMatchObject({ status: "success", artifacts: { first: "kept" } });
  expect(first).toHaveBeenCalledOnce();
});
