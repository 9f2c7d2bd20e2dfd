import { openSandbox } from "skillwright/sandbox";
import { expect, test } from "vitest";
import { tempDir } from "../support/project.js";
import { sandboxContract } from "../support/sandbox-contract.js";

sandboxContract("native");

const fill = async (folder, caps) => {
  const sandbox = await openSandbox({ kind: "native", workspace: tempDir(), ...caps });
  return sandbox.run('for n in $(seq 40); do head -c 10M /dev/zero > "$1/$n"; done; sleep 3', { args: [folder] });
};

test.each(["/tmp", "/dev/shm"])("files in %s count as memory", async (folder) => {
  expect(await fill(folder, { memoryMb: 256 })).toMatchObject({ exitCode: 137, stopped: "memory" });
});

test("a command that fills the workspace is stopped", async () => {
  const result = await fill(".", { diskMb: 50 });
  expect(result).toMatchObject({ exitCode: 137, stopped: "disk" });
  expect(result.stderr).toContain("it wrote more than 50 MB to disk");
});
