import { spawn } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openSandbox } from "skillwright/sandbox";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cleanEnv, ROOT, tempDir, writeFiles } from "./project.js";

/** What every kind of sandbox promises, shown with ordinary scripts. */
export function sandboxContract(kind) {
  const open = async (files = {}, options = {}) => {
    const workspace = tempDir();
    writeFiles(workspace, files);
    return openSandbox({ kind, workspace, ...options });
  };

  describe(`the ${kind} sandbox`, () => {
    test("a command gets its arguments and input as text, and its files stay in the workspace", async () => {
      const sandbox = await open();
      const text = `it's "$(echo 周报)" \\ *`;
      const result = await sandbox.run('printf %s "$1" > out.txt; cat; echo no >&2; exit 3', {
        args: [text],
        stdin: "é 你好\n",
      });
      expect(result).toEqual({ exitCode: 3, stdout: "é 你好\n", stderr: "no\n" });
      expect(readFileSync(join(sandbox.workspace, "out.txt"), "utf8")).toBe(text);
    });

    test("a command takes thousands of arguments, empty ones too, but no NUL", async () => {
      const sandbox = await open();
      const args = ["", ...Array.from({ length: 5000 }, (_, index) => `src/package/module_${index}/file.py`), ""];
      const { stdout } = await sandbox.run('echo "$# [$1] $2"', { args });
      expect(stdout).toBe("5002 [] src/package/module_0/file.py\n");
      await expect(sandbox.run("true", { args: ["a\0b"] })).rejects.toMatchObject({ code: "invalid_sandbox" });
    });

    test("scripts in a read-only folder import their siblings and read their assets", async () => {
      const folder = tempDir();
      writeFiles(folder, {
        "assets/word.txt": "héllo",
        "scripts/helper.py": 'TEXT = """a\nb"""',
        "scripts/main.py": [
          "from __future__ import annotations",
          "import sys, pathlib, helper",
          'word = (pathlib.Path(__file__).parent.parent / "assets" / "word.txt").read_text()',
          "print(word, repr(helper.TEXT), sys.argv[1:], sys.stdin.read())",
          'sys.exit("it failed")',
        ].join("\n"),
        "scripts/helper.mjs": "export const n = 2;",
        "scripts/main.mjs": 'import { n } from "./helper.mjs"; console.log(n, process.argv[2]); process.exitCode = 4;',
        "scripts/helper.js": "exports.n = 3;",
        "scripts/main.js": '#!/usr/bin/env node\nif (require.main === module) console.log(require("./helper").n);',
        "scripts/helper.sh": "n=5",
        "scripts/main.sh": 'source "$(dirname "$0")/helper.sh"; echo "$n $1"',
      });
      const sandbox = await open({}, { readOnly: { SKILL_DIR: folder } });
      const run = (name) => sandbox.runScript(join(folder, "scripts", name), { args: ["--x y"], stdin: "周" });
      expect(await run("main.py")).toEqual({
        exitCode: 1,
        stdout: "héllo 'a\\nb' ['--x y'] 周\n",
        stderr: "it failed\n",
      });
      expect(await run("main.mjs")).toMatchObject({ exitCode: 4, stdout: "2 --x y\n" });
      expect(await run("main.js")).toMatchObject({ exitCode: 0, stdout: "3\n" });
      expect(await run("main.sh")).toMatchObject({ exitCode: 0, stdout: "5 --x y\n" });

      const write = await sandbox.run('echo x > "$SKILL_DIR/new.txt"');
      expect(write).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/read-only/i) });
      expect(existsSync(join(folder, "new.txt"))).toBe(false);
    });

    test("Python's unittest finds tests, with temporary files, and reports a failure", async () => {
      const sandbox = await open({
        "calc.py": "def add(a, b): return a - b",
        "test_calc.py": [
          "import unittest, tempfile, calc",
          "class T(unittest.TestCase):",
          "    def test_add(self):",
          "        with tempfile.TemporaryDirectory() as d: open(d + '/x', 'w').close()",
          "        self.assertEqual(calc.add(1, 2), 3)",
        ].join("\n"),
      });
      const { exitCode, stderr } = await sandbox.run("python3 -m unittest");
      expect(stderr).toContain("AssertionError: -1 != 3");
      expect(exitCode).toBe(1);
    });

    test("the environment holds only what was given", async () => {
      vi.stubEnv("HOST_ONLY", "host-value");
      onTestFinished(() => vi.unstubAllEnvs());
      const sandbox = await open({}, { env: { GIVEN: "yes" } });
      const { stdout } = await sandbox.run(
        `env; python3 -c 'import os; print("python", os.environ["GIVEN"], os.environ)'`,
      );
      expect(stdout).toContain("GIVEN=yes");
      expect(stdout).toContain("python yes");
      expect(stdout).not.toContain("host-value");
    });

    test.each([
      'cat "$1"',
      `python3 -c 'import sys; print(open(sys.argv[1]).read())' "$1"`,
      `node -e 'console.log(require("fs").readFileSync(process.argv[1], "utf8"))' "$1"`,
    ])("a file outside the workspace isn't there: %s", async (command) => {
      const outside = tempDir();
      writeFiles(outside, { "private.txt": "not for scripts" });
      const result = await (await open()).run(command, { args: [join(outside, "private.txt")] });
      expect(result).toMatchObject({ exitCode: 1, stdout: "", stderr: expect.stringMatching(/no such file/i) });
    });

    test.each([
      `python3 -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1], timeout=5).read())' "$1"`,
      'node get.mjs "$1"',
    ])("a local server can't be reached: %s", async (command) => {
      const requests = vi.fn((_, response) => response.end("reached"));
      const server = createServer(requests);
      await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
      onTestFinished(() => server.close());
      const sandbox = await open({ "get.mjs": "console.log(await (await fetch(process.argv[2])).text());" });
      const result = await sandbox.run(command, { args: [`http://127.0.0.1:${server.address().port}/`] });
      expect(result).toMatchObject({ exitCode: 1, stdout: "", stderr: expect.stringMatching(/refused|network/i) });
      expect(requests).not.toHaveBeenCalled();
    });

    test.each(["while true; do :; done", "python3 -c 'while True: pass'", "node -e 'for (;;);'"])(
      "an endless loop is stopped: %s",
      async (command) => {
        const result = await (await open({}, { timeout: "2s" })).run(command);
        expect(result).toMatchObject({ exitCode: 137, stopped: "time" });
        expect(result.stderr).toContain("it ran for longer than 2 s");
      },
    );

    test.each([
      `python3 -c 'kept = []\nwhile True: kept.append(b"x" * 10**7)'`,
      "node -e 'const kept = []; for (;;) kept.push(new Array(1e6).fill(1));'",
    ])("endless allocation is stopped: %s", async (command) => {
      const result = await (await open({}, { memoryMb: 384 })).run(command);
      expect(result).toMatchObject({ exitCode: 137, stopped: "memory" });
      expect(result.stderr).toContain("it ran out of memory");
    });

    test("endless output is stopped, and its start is kept", async () => {
      const result = await (await open({}, { outputBytes: 1000 })).run(`python3 -c 'while True: print("y" * 99999)'`);
      expect(result).toMatchObject({ stopped: "output", stdout: "y".repeat(1000) });
      expect(result.stderr).toContain("it printed more than 1000 bytes");
    });

    const TICKING = "while true; do echo x >> ticks; sleep 0.05; done";
    const expectTicksToEnd = async (workspace, end) => {
      const size = () => statSync(join(workspace, "ticks")).size;
      await vi.waitFor(size, 30_000);
      await end();
      await vi.waitFor(async () => {
        const before = size();
        await sleep(400);
        expect(size()).toBe(before);
      }, 10_000);
    };

    test("aborting ends the command", async () => {
      const sandbox = await open();
      const controller = new AbortController();
      const running = sandbox.run(TICKING, { signal: controller.signal });
      await expectTicksToEnd(sandbox.workspace, () => {
        controller.abort(new Error("Cancelled."));
        return expect(running).rejects.toThrow("Cancelled.");
      });
    });

    test("a command doesn't outlive a host that is killed", async () => {
      const workspace = tempDir();
      const program = `import { openSandbox } from "skillwright/sandbox";
        await (await openSandbox(${JSON.stringify({ kind, workspace })})).run(${JSON.stringify(TICKING)});`;
      const host = spawn(process.execPath, ["--input-type=module", "-e", program], { cwd: ROOT, env: cleanEnv() });
      onTestFinished(() => host.kill("SIGKILL"));
      await expectTicksToEnd(workspace, () => host.kill("SIGKILL"));
    });
  });
}
