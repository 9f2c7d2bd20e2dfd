import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../support/postgres.js";
import { ROOT } from "../support/project.js";

// Every test of what a store must do. `npm test` runs the same files on SQLite.
const CONTRACT = [
  "test/store/contract",
  ...["children", "processes", "questions", "steps", "worker"].map((name) => `test/engine/${name}`),
  "test/experience/",
  ...["commands", "health", "rollouts"].map((name) => `test/governance/${name}`),
  "test/agents/crash",
  "test/schedule/",
];

test("the contract suite passes on Postgres", async () => {
  // A database that sorts text by language, as most do, and not by bytes.
  const server = await startPostgres({ initdb: ["--locale-provider=icu", "--icu-locale=da"] });
  onTestFinished(server.remove);
  const vitest = spawn(process.execPath, ["node_modules/vitest/vitest.mjs", "run", "--project=unit", ...CONTRACT], {
    cwd: ROOT,
    env: { ...process.env, SKILLWRIGHT_TEST_POSTGRES: server.url },
    stdio: ["ignore", "inherit", "inherit"],
  });
  expect(await once(vitest, "exit")).toEqual([0, null]);
});
