import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { tracedProject } from "../support/processes.js";
import { node, tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

const skills = [skillOf("s", { a: ({ input }) => input, b() {} })];

async function usedStore() {
  const store = join(tempDir(), "runs.db");
  const runtime = testRuntime(skills, { store });
  await runtime.runSkill("s", { input: "kept" });
  await runtime.close();
  return store;
}

const withSqlite = (path, sql) => new Sqlite(path).exec(sql).close();

describe("a store that cannot be used gives a clear error, and stays as it was", () => {
  test.each([
    ["store_too_new", "Upgrade", (path) => withSqlite(path, "PRAGMA user_version = 999")],
    [
      "store_foreign",
      "another program",
      (path) => withSqlite(path, "PRAGMA application_id = 0; PRAGMA journal_mode = DELETE"),
    ],
    ["store_corrupt", "backup", (path) => writeFileSync(path, "id,title\n1,Not a database\n".repeat(50))],
    ["store_corrupt", "backup", (path) => writeFileSync(path, readFileSync(path).fill(0xab, 4096))],
  ])("%s (%#)", async (code, advice, damage) => {
    const store = await usedStore();
    damage(store);
    const before = readFileSync(store);
    const runtime = testRuntime(skills, { store });
    const error = await runtime.runSkill("s", { input: {} }).catch((thrown) => thrown);
    await runtime.close();
    expect(error).toMatchObject({ code, message: expect.stringContaining(advice) });
    expect(error.message).toContain(store);
    expect(readFileSync(store).equals(before)).toBe(true);
  });

  test.skipIf(process.platform === "win32")("a read-only folder", async () => {
    const { dir } = tracedProject({
      // Root ignores permissions, so the script loads what it needs and then stops being root.
      "start.js": `
        await createRuntime({ skills: [Traced], store: ":memory:" }).runSkill("traced", { input: {} });
        if (process.getuid() === 0) process.setuid(65534);
        await runtime.runSkill("traced", { input: {} }).catch((error) => console.log(error.code, error.message));`,
    });
    const folder = tempDir();
    chmodSync(folder, 0o555);
    onTestFinished(() => chmodSync(folder, 0o755));
    const { stdout } = await node(dir, ["start.js"], { SKILLWRIGHT_STORE: join(folder, "runs.db") });
    expect(stdout).toMatch(/^store_read_only .*read-only.*SKILLWRIGHT_STORE/);
    expect(existsSync(join(folder, "runs.db"))).toBe(false);
  });
});

test("a write that the store refuses fails its own run, and none that shared the commit", async () => {
  const store = await usedStore();
  withSqlite(
    store,
    `CREATE TRIGGER refuse BEFORE INSERT ON steps WHEN new.output = '"bad"' BEGIN SELECT RAISE(ABORT, 'no'); END`,
  );
  const runtime = testRuntime(skills, { store });
  const results = await Promise.all(["good", "bad", "good"].map((input) => runtime.runSkill("s", { input })));
  expect(results.map(({ status, error }) => error?.code ?? status)).toEqual(["success", "store_refused", "success"]);
});

test("a store that another process has locked is waited for", async () => {
  const store = await usedStore();
  const other = new Sqlite(store).exec("BEGIN IMMEDIATE");
  setTimeout(() => other.exec("COMMIT").close(), 150);
  expect((await testRuntime(skills, { store }).runSkill("s", { input: {} })).status).toBe("success");
});

test("eight processes can create one store at the same time", async () => {
  const { dir } = tracedProject({
    "start.js": `console.log((await runtime.runSkill("traced", { input: {} })).status);`,
  });
  const results = await Promise.all(Array.from({ length: 8 }, () => node(dir, ["start.js"])));
  expect(results.map(({ stdout, stderr }) => stdout + stderr)).toEqual(Array(8).fill("success\n"));
});
