import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { fileTools, openSandbox, shellTool } from "skillwright/sandbox";
import { describe, expect, test } from "vitest";
import { node, ROOT, tempDir, writeFiles } from "../support/project.js";

const caller = (tools) => (name, input) => {
  const tool = tools.find((each) => each.name === name);
  return tool.run(tool.input.parse(input), { signal: new AbortController().signal, idempotencyKey: "key" });
};

describe("file tools", () => {
  test("a search reads other encodings, and names a file that is too large", async () => {
    const folder = tempDir();
    writeFiles(folder, { "huge.log": "", "old.log": Buffer.from("café\nERROR 1", "latin1"), "a.bin": "\0ERROR" });
    truncateSync(join(folder, "huge.log"), 65 * 2 ** 20);
    expect(await caller(fileTools(folder))("search_files", { text: "error" })).toBe(
      'Not searched: "huge.log" is over 64 MB.\nold.log:2: ERROR 1',
    );
  });

  test("write, edit, search, list, page through and delete files", async () => {
    const folder = tempDir();
    const call = caller(fileTools(folder));
    await call("write_file", { path: "src/周报.txt", content: "one\ntwo two\n" });
    await expect(call("edit_file", { path: "src/周报.txt", old: "two", new: "" })).rejects.toThrow("occurs 2 times");
    await call("edit_file", { path: "./src/周报.txt", old: "one", new: "$& ONE" });
    writeFiles(folder, { "long.txt": `${"x".repeat(12_000)}end`, "image.png": Buffer.from([0x89, 0xff]) });

    expect(await call("search_files", { text: "one" })).toBe("src/周报.txt:1: $& ONE");
    expect(await call("read_file", { path: "long.txt" })).toMatch(
      /x\n\[3 more characters: read on with offset 12000]$/,
    );
    expect(await call("read_file", { path: "long.txt", offset: 12_000 })).toBe("end");
    await expect(call("read_file", { path: "image.png" })).rejects.toThrow("not UTF-8");
    await call("delete_file", { path: "long.txt" });
    expect(await call("list_files", {})).toBe("image.png\nsrc/周报.txt");
    expect(fileTools(folder, { readOnly: true }).map(({ name }) => name)).toEqual([
      "list_files",
      "search_files",
      "read_file",
    ]);
  });

  test.skipIf(process.platform === "win32")("K4: `..`, links and pipes are refused, without hanging", async () => {
    const parent = tempDir();
    const folder = join(parent, "workspace");
    writeFiles(parent, { "outside.txt": "private", "workspace/inside.txt": "" });
    symlinkSync(join(parent, "outside.txt"), join(folder, "link"));
    symlinkSync(join(parent, "absent.txt"), join(folder, "dangling"));
    symlinkSync(parent, join(folder, "up"));
    execFileSync("mkfifo", [join(folder, "pipe")]);
    const call = caller(fileTools(folder));

    const paths = [
      "../outside.txt",
      "a/../../outside.txt",
      join(parent, "outside.txt"),
      "link",
      "dangling",
      "up/outside.txt",
      "pipe",
    ];
    for (const path of paths) {
      for (const name of ["read_file", "write_file", "edit_file", "delete_file", "list_files"]) {
        const input = { path, content: "changed", old: "private", new: "changed" };
        await expect(call(name, input)).rejects.toMatchObject({ code: "path_not_allowed" });
      }
    }
    expect(await call("search_files", { text: "private" })).toBe("None.");
    expect(readdirSync(parent).sort()).toEqual(["outside.txt", "workspace"]);
    expect(readFileSync(join(parent, "outside.txt"), "utf8")).toBe("private");
  });
});

test("the shell tool gives the exit code and both outputs", async () => {
  const call = caller([shellTool(await openSandbox({ workspace: tempDir(), kind: "portable" }))]);
  expect(await call("shell", { command: "printf out; printf err >&2; exit 2" })).toBe("Exit code 2\nout\nstderr:\nerr");
});

test("bad options are refused", async () => {
  const workspace = tempDir();
  mkdirSync(join(workspace, "below"));
  const open = (options) => openSandbox({ workspace, kind: "portable", ...options });
  await expect(open({ workspace: ROOT })).rejects.toThrow("Skillwright's own code");
  await expect(open({ workspace: join(workspace, "absent") })).rejects.toThrow("is not a folder");
  await expect(open({ readOnly: { BELOW: join(workspace, "below") } })).rejects.toThrow("can't be read-only");
  await expect(open({ kind: "host" })).rejects.toThrow('"native" or "portable"');
  await expect(open({ memoryMb: 1 })).rejects.toThrow("memoryMb");
  await expect((await open({})).runScript(join(ROOT, "scripts/build.js"))).rejects.toThrow("outside the sandbox");
});

test("with no sandbox installed, the error says what to install and nothing runs", async () => {
  const dir = tempDir();
  cpSync(join(ROOT, "dist/src"), join(dir, "package"), { recursive: true });
  writeFiles(dir, {
    "package.json": '{ "type": "module" }',
    "work/.keep": "",
    "node_modules/.keep": "",
    "main.js": `import { openSandbox } from "./package/sandbox/index.js";
      await (await openSandbox({ workspace: "work" })).run("touch ran");`,
  });
  symlinkSync(join(ROOT, "node_modules/zod"), join(dir, "node_modules/zod"));
  const { stderr } = await node(dir, ["main.js"]);
  expect(stderr).toMatch(/npm install @anthropic-ai\/sandbox-runtime.*npm install just-bash[\s\S]*sandbox_unavailable/);
  expect(existsSync(join(dir, "work/ran"))).toBe(false);
});
