import { statSync } from "node:fs";
import { join } from "node:path";
import { openSandbox } from "skillwright/sandbox";
import { expect, test } from "vitest";
import { tempDir, writeFiles } from "../support/project.js";
import { sandboxContract } from "../support/sandbox-contract.js";

sandboxContract("portable");

test.each(['open("big.log").read()', 'open("/workspace/big.log", "a").write("x")'])(
  "a file too large for the portable Python is refused, and kept: %s",
  async (code) => {
    const workspace = tempDir();
    writeFiles(workspace, { "big.log": "x".repeat(9e6) });
    const sandbox = await openSandbox({ workspace, kind: "portable" });
    expect((await sandbox.run('python3 -c "$1"', { args: [code] })).stderr).toContain("files of up to 8 MB");
    expect(statSync(join(workspace, "big.log")).size).toBe(9e6);
  },
);
