import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** Set by test/system/postgres-contract.test.ts, which runs the tests of `npm test` again on a server. */
export const postgresUrl = process.env.SKILLWRIGHT_TEST_POSTGRES;

/** The store that stands for a file or ":memory:": itself, or on Postgres a schema of its own. */
export function storeFor(location: string) {
  if (!postgresUrl || location.includes("://")) return location;
  const name = location === ":memory:" ? randomUUID() : location;
  return `${postgresUrl}?schema=test_${createHash("sha256").update(name).digest("hex").slice(0, 16)}`;
}

/** Points a child process at the store that stands for its project's, from any folder of the project. */
export function storeEnv(cwd: string) {
  if (!postgresUrl) return {};
  let project = cwd;
  while (!existsSync(join(project, "package.json")) && project !== dirname(project)) project = dirname(project);
  const dir = project === dirname(project) ? cwd : project;
  return { SKILLWRIGHT_STORE: storeFor(join(dir, ".skillwright/runs.db")) };
}
