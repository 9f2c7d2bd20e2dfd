import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import Sqlite from "better-sqlite3";
import pg from "pg";
import { pino } from "pino";
import { ask, call } from "skillwright";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { freePort, postgresProgram, serverFolder, startPostgres } from "../support/postgres.js";
import { eventually, startNode, tracedProject } from "../support/processes.js";
import { cli, node, ROOT, tempDir } from "../support/project.js";
import { skillOf, testRuntime } from "../support/runtime.js";

let server;
let schemas = 0;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server.remove());

function newStore(url = server.url) {
  const schema = `store_${++schemas}`;
  return { schema, store: `${url}?schema=${schema}` };
}

async function sql(text: string) {
  const client = new pg.Client(server.url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

const pause = () => ask({ question: "Go on?", answer: z.boolean() });
const failureOf = (store) =>
  testRuntime([], { store })
    .listRuns()
    .then(expect.unreachable, (error) => error);
const statuses = async (runtime) => (await runtime.listRuns({ limit: 1000 })).map(({ status }) => status);

describe("opening", () => {
  test("ten workers can create one store at the same time, in schemas of its own", async () => {
    const { dir } = tracedProject({
      "start.js": `
        console.log("ready");
        await new Promise((go) => process.stdin.once("data", go));
        await runtime.startWorker();
        console.log((await runtime.runSkill("traced", { input: {} })).status);
        await runtime.close();`,
    });
    await sql("CREATE DATABASE fresh");
    const url = server.url.replace(/postgres$/, "fresh");
    const workers = Array.from({ length: 10 }, () => startNode(dir, ["start.js"], { SKILLWRIGHT_STORE: url }));
    await eventually(() => expect(workers.every(({ stdout }) => stdout)).toBe(true));
    for (const { child } of workers) child.stdin.end("go");
    await Promise.all(workers.map(({ exited }) => exited));
    expect(workers.map(({ stdout, stderr }) => stdout + stderr)).toEqual(Array(10).fill("ready\nsuccess\n"));

    const client = new pg.Client(url);
    await client.connect();
    onTestFinished(() => client.end());
    const { rows } = await client.query("SELECT DISTINCT schemaname FROM pg_stat_user_tables ORDER BY 1");
    expect(rows.flatMap(Object.values)).toEqual(["skillwright", "skillwright_jobs"]);
  });

  test("a user needs only the two schemas", async () => {
    const { schema, store } = newStore(server.url.replace("//postgres", "//app"));
    await sql(`CREATE USER app PASSWORD '${server.password}'`);
    expect(await failureOf(store)).toMatchObject({ code: "store_read_only" });
    await sql(`CREATE SCHEMA ${schema} AUTHORIZATION app; CREATE SCHEMA ${schema}_jobs AUTHORIZATION app`);
    const runtime = testRuntime([skillOf("s", { a() {} })], { store });
    await runtime.startSkill("s", { input: {} });
    await runtime.workOnce();
    expect(await statuses(runtime)).toEqual(["success"]);
  });

  test("another program's schema, and a newer format, are refused", async () => {
    const [foreign, newer] = [newStore(), newStore()];
    await testRuntime([], newer).listRuns();
    await sql(
      `CREATE SCHEMA ${foreign.schema} CREATE TABLE runs (id int); INSERT INTO ${newer.schema}.formats VALUES (99)`,
    );
    expect((await failureOf(foreign.store)).code).toBe("store_foreign");
    expect((await failureOf(newer.store)).code).toBe("store_too_new");
  });

  test("a bad URL gives a clear error, without the password", async () => {
    const at = `127.0.0.1:${server.port}`;
    const urls = {
      [`postgres://postgres:hunter2@${at}/postgres`]: "store_denied",
      [`postgres://${at}/postgres?user=postgres&password=hunter2`]: "store_denied",
      [`${server.url}_missing`]: "store_denied",
      [`postgres://postgres:hunter2@127.0.0.1:${await freePort()}/postgres`]: "store_unavailable",
      [`postgres://postgres:12/hunter2@${at}/postgres`]: "invalid_store",
      [`postgres://postgres:12#hunter2@${at}/postgres`]: "invalid_store",
      "postgres://postgres:hunter2": "invalid_store",
      [`mysql://root:hunter2@${at}/runs`]: "invalid_store",
      [`${server.url}?schema=a-b`]: "invalid_store",
    };
    for (const [url, code] of Object.entries(urls)) {
      const error = await failureOf(url);
      expect([url, error.code]).toEqual([url, code]);
      expect(inspect(error, { depth: 9, showHidden: true })).not.toMatch(new RegExp(`hunter2|${server.password}`));
    }
  });

  test.each(["pg", "pg-boss"])("without %s, the error gives the install command", async (missing) => {
    const { dir } = tracedProject({ "start.js": "await runtime.startWorker().catch((e) => console.log(e.message));" });
    const installed = join(dir, "node_modules/skillwright");
    rmSync(installed);
    mkdirSync(join(installed, "node_modules"), { recursive: true });
    const packages = readdirSync(join(ROOT, "node_modules")).filter((name) => name !== missing);
    for (const path of ["dist", "package.json", ...packages.map((name) => `node_modules/${name}`)]) {
      symlinkSync(join(ROOT, path), join(installed, path));
    }
    const { stdout } = await node(dir, ["--preserve-symlinks", "start.js"], { SKILLWRIGHT_STORE: newStore().store });
    expect(stdout).toContain("npm install pg pg-boss");
  });
});

describe("jobs", () => {
  test("a queued or running top-level run has one job, and no other run has any", async () => {
    const { schema, store } = newStore();
    const jobs = async () => (await sql(`SELECT state FROM ${schema}_jobs.job`)).map(({ state }) => state);
    const child = skillOf("child", { jobs, pause });
    const runtime = testRuntime([skillOf("s", { below: () => call(child, {}) }), child], { store });
    const start = () => runtime.startSkill("s", { input: {}, key: "one" });
    const [{ runId }] = await Promise.all([start(), start()]);
    expect(await jobs()).toEqual(["created"]);
    await runtime.waitFor(runId);
    expect(await jobs()).toEqual([]);
    await runtime.submitAnswer(runId, true);
    expect(await jobs()).toEqual(["created"]);
    expect((await runtime.waitFor(runId)).artifacts.below.jobs).toEqual(["active"]);
    await runtime.cancel((await runtime.startSkill("s", { input: {} })).runId);
    expect(await jobs()).toEqual([]);
  });

  test("a job that outlives its run is dropped", async () => {
    const { schema, store } = newStore();
    const runtime = testRuntime([skillOf("s", { a() {} })], { store });
    await runtime.startSkill("s", { input: {} });
    await sql(`DELETE FROM ${schema}.runs`);
    await runtime.workOnce();
    expect(await sql(`SELECT * FROM ${schema}_jobs.job`)).toEqual([]);
  });

  test("the runs of a service that dies move to a worker within 15 seconds, under default settings", async () => {
    const env = { SKILLWRIGHT_STORE: newStore().store };
    const { dir, calls } = tracedProject({
      "service.js": `await Promise.all(Array.from({ length: 50 }, () => runtime.runSkill("traced", { input: {} })));`,
    });
    const worker = startNode(dir, ["worker.js"], env);
    const service = startNode(dir, ["service.js"], { ...env, HANG_AT: "c" });
    await eventually(() => expect([worker.stdout, calls().length]).toEqual(["ready\n", 150]));
    service.child.kill("SIGKILL");
    await eventually(() => expect(calls()).toHaveLength(300), 15_000);
    const moved = calls().filter(({ pid }) => pid === worker.child.pid);
    expect(moved.map(({ step }) => step).sort()).toEqual([..."cde"].flatMap((step) => Array(50).fill(step)));
  });
});

describe("faults", () => {
  /** A relay to the test's server. `cut` is asked about each chunk, and can end the connection. */
  async function relay(cut: (chunk: Buffer, from: "client" | "server") => "drop" | "pass" | undefined) {
    const listener = createServer((client) => {
      const upstream = connect(server.port, "127.0.0.1");
      for (const [from, source, target] of [
        ["client", client, upstream],
        ["server", upstream, client],
      ] as const) {
        source.on("error", () => {}).on("close", () => target.end());
        source.on("data", (chunk: Buffer) => {
          const verdict = cut(chunk, from);
          if (verdict !== "drop") target.write(chunk);
          if (verdict) client.destroy();
        });
      }
    }).listen(0, "127.0.0.1");
    await once(listener, "listening");
    onTestFinished(() => void listener.close());
    return server.url.replace(`:${server.port}/`, `:${listener.address().port}/`);
  }

  const steps = () => ({ a: vi.fn(() => "first-output"), b: vi.fn() });

  test.each(["drop", "pass"] as const)("a write whose connection breaks (%s) is made once", async (verdict) => {
    let cuts = 1;
    const url = await relay((chunk) => (chunk.includes("first-output") && cuts-- > 0 ? verdict : undefined));
    const { a, b } = steps();
    const { schema, store } = newStore(url);
    const runtime = testRuntime([skillOf("s", { a, b })], { store, lease: "1s" });
    const outcome = await runtime.runSkill("s", { input: {} }).catch((error) => error);
    // If the write landed and its whole answer was lost, the caller is told, and the run goes on elsewhere.
    if (verdict === "drop") expect(outcome.status).toBe("success");
    else expect(outcome.status ?? outcome.message).toMatch(/^success$|was saved/);
    await runtime.startWorker();
    await eventually(async () => expect(await statuses(runtime)).toEqual(["success"]));
    expect([cuts < 1, a.mock.calls.length, b.mock.calls.length]).toEqual([true, 1, 1]);
    expect(await sql(`SELECT name FROM ${schema}.steps ORDER BY seq`)).toEqual([{ name: "a" }, { name: "b" }]);
  });

  test("a commit whose confirmation is lost is not made again, and the caller notices nothing", async () => {
    const { schema, store } = newStore();
    await testRuntime([], { store }).listRuns();
    // It holds the commit back, so that the confirmation travels apart from the results.
    await sql(`CREATE FUNCTION ${schema}.linger() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_sleep(0.2); RETURN NULL; END';
      CREATE CONSTRAINT TRIGGER linger AFTER INSERT ON ${schema}.runs INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION ${schema}.linger()`);
    let cuts = 1;
    const confirmation = Buffer.from("Z\0\0\0\x05I");
    let armed = false;
    const url = await relay((chunk) => {
      armed ||= chunk.includes("the-input");
      return armed && chunk.equals(confirmation) && cuts-- > 0 ? "drop" : undefined;
    });
    const runtime = testRuntime([skillOf("s", steps())], { store: `${url}?schema=${schema}` });
    expect((await runtime.runSkill("s", { input: "the-input" })).status).toBe("success");
    expect([cuts < 1, await statuses(runtime)]).toEqual([true, ["success"]]);
  });

  test("a write that the server refuses fails its own run, and none that shared the commit", async () => {
    const { schema, store } = newStore();
    const runtime = testRuntime([skillOf("s", { a: ({ input }) => input, b() {} })], { store });
    await runtime.listRuns();
    await sql(`ALTER TABLE ${schema}.steps ADD CHECK (output <> '"bad"')`);
    const results = await Promise.all(["good", "bad", "good"].map((input) => runtime.runSkill("s", { input })));
    expect(results.map(({ status, error }) => error?.code ?? status)).toEqual(["success", "store_refused", "success"]);
  });

  test("a process goes on after a migration adds a column", async () => {
    const { schema, store } = newStore();
    const runtime = testRuntime([skillOf("s", { a() {} })], { store });
    const { runId } = await runtime.runSkill("s", { input: {} });
    await runtime.getRun(runId);
    await sql(`ALTER TABLE ${schema}.runs ADD extra text`);
    expect((await runtime.getRun(runId)).status).toBe("success");
  });

  test("a call gives up on a server that stays away, and the runtime works again when it is back", async () => {
    const runtime = testRuntime([skillOf("s", { a() {} })], newStore());
    await runtime.listRuns();
    await server.stop();
    const began = performance.now();
    const calls = Array.from({ length: 200 }, (_, n) => sleep(n).then(() => runtime.runSkill("s", { input: {} })));
    const codes = (await Promise.allSettled(calls)).map(({ reason }) => reason?.code);
    const waitedMs = performance.now() - began;
    await server.start();
    expect(codes).toEqual(Array(200).fill("store_unavailable"));
    // They share one wait of 30 s.
    expect(waitedMs).toBeLessThan(55_000);
    await runtime.runSkill("s", { input: {} });
    expect(await statuses(runtime)).toEqual(["success"]);
  });

  test("R12: no run is lost when the server crashes during their recovery", async () => {
    const { store } = newStore();
    const env = { SKILLWRIGHT_STORE: store };
    const { dir, calls } = tracedProject({
      "service.js": `await Promise.all(
        Array.from({ length: 50 }, () => runtime.runSkill("traced", { input: { waitMs: 100 } })));`,
    });
    const service = startNode(dir, ["service.js"], { ...env, HANG_AT: "b", LEASE: "1s" });
    await eventually(() => expect(calls()).toHaveLength(100));
    service.child.kill("SIGKILL");
    const worker = startNode(dir, ["worker.js"], { ...env, SKILLWRIGHT_LOG: "info" });
    await eventually(() => expect(calls().length).toBeGreaterThan(100));
    await server.stop("immediate");
    await sleep(2000);
    await server.start();
    const runtime = testRuntime([], { store });
    await eventually(async () => expect(await statuses(runtime)).toEqual(Array(50).fill("success")));
    // Only the step that the service died in ran twice.
    expect(calls()).toHaveLength(300);
    expect(worker.stderr).toContain("cannot be used");
    expect(worker.stderr).not.toContain(server.password);
  });
});

test("services and workers run behind PgBouncer in transaction mode", async ({ skip }) => {
  const program = ["/usr/sbin/pgbouncer", "/usr/bin/pgbouncer"].find(existsSync) ?? skip("PgBouncer isn't installed");
  const options = serverFolder();
  const port = await freePort();
  writeFileSync(join(options.cwd, "users"), `"postgres" "${server.password}"\n`);
  const settings = `[databases]\n* = host=127.0.0.1 port=${server.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1
listen_port = ${port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users
pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n`;
  writeFileSync(join(options.cwd, "pgbouncer.ini"), settings);
  const pooler = spawn(program, ["pgbouncer.ini"], { ...options, stdio: "ignore" });
  onTestFinished(async () => {
    pooler.kill("SIGKILL");
    await once(pooler, "exit");
    rmSync(options.cwd, { recursive: true });
  });

  const url = server.url.replace(`:${server.port}/`, `:${port}/`);
  const work = vi.fn();
  const logged = [];
  const logger = pino({ level: "warn" }, { write: (line) => logged.push(JSON.parse(line).msg) });
  // Two stores share the pooler's connections, and must not see each other's tables.
  const runtimes = [0, 1].map(() =>
    testRuntime([skillOf("s", { work, pause, more: work })], { ...newStore(url), logger }),
  );
  const useStore = async (runtime) => {
    await eventually(() => runtime.listRuns());
    await runtime.startWorker();
    const runs = await Promise.all(Array.from({ length: 100 }, () => runtime.runSkill("s", { input: {} })));
    await Promise.all(runs.map(({ runId }) => runtime.submitAnswer(runId, true)));
    await eventually(async () => expect(await statuses(runtime)).toEqual(Array(100).fill("success")));
  };
  await Promise.all(runtimes.map(useStore));
  expect(work).toHaveBeenCalledTimes(400);
  await eventually(() => expect(logged).toEqual(Array(2).fill(expect.stringContaining("will only poll"))));
});

test("runs go on in a database that was restored from a dump of the two schemas", async () => {
  const { schema, store } = newStore();
  const skills = [skillOf("s", { pause })];
  const before = testRuntime(skills, { store });
  const waiting = await before.runSkill("s", { input: {} });
  await before.startSkill("s", { input: {} });
  await sql("CREATE DATABASE restored");
  const restored = server.url.replace(/postgres$/, "restored");
  const schemas = [`--schema=${schema}`, `--schema=${schema}_jobs`];
  const input = execFileSync(postgresProgram("pg_dump"), ["--format=custom", ...schemas, server.url]);
  execFileSync(postgresProgram("pg_restore"), [`--dbname=${restored}`], { input });
  const after = testRuntime(skills, { store: `${restored}?schema=${schema}` });
  await after.submitAnswer(waiting.runId, true);
  await after.workOnce();
  expect(await statuses(after)).toEqual(["need_human_input", "success"]);
});

describe("store copy", () => {
  const child = skillOf("child", { pause });
  const work = vi.fn(async ({ input, once, attach }) => {
    await attach("a\0.bin", Buffer.from([0, 255, 92]));
    return once("twice", () => ({ input, at: new Date(0), large: "周".repeat(3e6) }));
  });
  const skills = [skillOf("s", { work, below: () => call(child, {}) }), skillOf("plain", { a() {} }), child];
  const copy = (from, to) => cli(tempDir(), ["store", "copy", "--from", from, "--json"], { SKILLWRIGHT_STORE: to });

  test("it copies every table, and the waiting and queued runs go on in Postgres", async () => {
    const from = join(tempDir(), "runs.db");
    const before = testRuntime(skills, { store: from });
    await Promise.all(Array.from({ length: 2500 }, () => before.runSkill("plain", { input: {} })));
    const waiting = await before.runSkill("s", { input: 1, key: "k" });
    const queued = await before.startSkill("plain", { input: {} });
    const report = await before.getRun(waiting.runId);
    await before.close();

    const { store } = newStore();
    const { copied } = JSON.parse((await copy(from, store)).stdout);
    const source = new Sqlite(from);
    const tables = source.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
    const count = (table) => [table, source.prepare(`SELECT count(*) FROM ${table}`).pluck().get()];
    expect(copied).toEqual({ ...Object.fromEntries(tables.map(count)), runs: 2503, files: 1 });
    source.close();

    const after = testRuntime(skills, { store });
    expect(await after.getRun(waiting.runId)).toEqual(report);
    expect(await after.startSkill("s", { input: 1, key: "k" })).toEqual({ runId: waiting.runId, created: false });
    await after.submitAnswer(waiting.runId, true);
    await after.workOnce();
    for (const { runId } of [waiting, queued]) expect((await after.getRun(runId)).status).toBe("success");
    expect(work).toHaveBeenCalledOnce();
    expect(await copy(from, store)).toMatchObject({ code: 2, stderr: expect.stringContaining("already has rows") });
  });

  test("a copy that doesn't match is not kept", async () => {
    const from = join(tempDir(), "runs.db");
    await testRuntime(skills, { store: from }).runSkill("plain", { input: {} });
    const { schema, store } = newStore();
    const target = testRuntime([], { store });
    await target.listRuns();
    await sql(`CREATE FUNCTION ${schema}.spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.attempts = 7; RETURN NEW; END';
      CREATE TRIGGER spoil BEFORE INSERT ON ${schema}.steps FOR EACH ROW EXECUTE FUNCTION ${schema}.spoil()`);
    expect(await copy(from, store)).toMatchObject({ code: 1, stderr: expect.stringContaining("steps differs") });
    expect(await target.listRuns()).toEqual([]);
  });

  test("a store that is missing or in use is refused", async () => {
    const from = join(tempDir(), "runs.db");
    const { store } = newStore();
    expect((await copy(from, store)).stderr).toContain("There is no store");
    const runtime = testRuntime([skillOf("s", { copy: () => copy(from, store) })], { store: from });
    expect((await runtime.runSkill("s", { input: {} })).artifacts.copy.stderr).toContain("is in use");
  });
});
