import { execFile, execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const DEBIAN = "/usr/lib/postgresql";

/** Debian keeps the server's programs off the PATH. */
export function postgresProgram(name) {
  const newest = existsSync(DEBIAN) && readdirSync(DEBIAN).sort((a, b) => b - a)[0];
  return newest ? join(DEBIAN, newest, "bin", name) : name;
}

/** A temporary folder for a server, and the spawn options to run one there. Servers refuse to run as root. */
export function serverFolder() {
  const cwd = mkdtempSync(join(tmpdir(), "skillwright-postgres-"));
  if (process.getuid?.() !== 0) return { cwd };
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "nobody"])));
  chownSync(cwd, uid, gid);
  return { cwd, uid, gid };
}

export function freePort() {
  return new Promise((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address();
      server.close(() => resolve(port));
    });
  });
}

/**
 * Starts a PostgreSQL of its own on loopback, with the server's default durability. `url` names its
 * `postgres` database. `remove()` stops it and deletes its files, as does the end of this process.
 */
export async function startPostgres({ settings = {}, initdb = [] } = {}) {
  const options = serverFolder();
  const data = join(options.cwd, "data");
  const port = await freePort();
  const password = "s3cret-of-the-test-server";
  const run = (name, ...args) => promisify(execFile)(postgresProgram(name), args, options);

  writeFileSync(join(options.cwd, "password"), password);
  const access = ["-U", "postgres", "--pwfile=password", "-A", "scram-sha-256"];
  await run("initdb", "-D", data, ...access, "-E", "UTF8", "--locale=C", "--no-sync", ...initdb);
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings };
  const lines = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
  writeFileSync(join(data, "postgresql.conf"), lines.join(""), { flag: "a" });

  const removeNow = () => {
    process.off("exit", removeNow);
    if (existsSync(join(data, "postmaster.pid"))) {
      execFileSync(postgresProgram("pg_ctl"), ["stop", "-D", data, "-m", "immediate"], options);
    }
    rmSync(options.cwd, { recursive: true, force: true });
  };
  process.on("exit", removeNow);

  const server = {
    url: `postgres://postgres:${password}@127.0.0.1:${port}/postgres`,
    port,
    password,
    log: join(options.cwd, "log"),
    start: () => run("pg_ctl", "start", "-D", data, "-l", server.log),
    /** "fast" is an orderly shutdown; "immediate" is a crash, with recovery at the next start. */
    stop: (mode = "fast") => run("pg_ctl", "stop", "-D", data, "-m", mode),
    remove: async () => removeNow(),
  };
  await server.start();
  return server;
}
