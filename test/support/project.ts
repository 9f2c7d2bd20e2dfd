import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { storeEnv } from "./stores.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/src/cli/main.js");

/** The environment for a child process: no credentials or settings of the machine's reach it. */
export const cleanEnv = (extra = {}) => ({ PATH: process.env.PATH, HOME: join(tmpdir(), "no-home"), ...extra });

/** A folder that is deleted when the test ends. */
export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), "skillwright-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  return dir;
}

export function writeFiles(dir: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

/** A user's project, with the built package linked into it. */
export function tempProject(files: Record<string, string | Uint8Array> = {}) {
  const dir = tempDir();
  writeFiles(dir, { "package.json": '{ "type": "module" }', ...files });
  mkdirSync(join(dir, "node_modules"));
  symlinkSync(ROOT, join(dir, "node_modules/skillwright"));
  symlinkSync(join(ROOT, "node_modules/zod"), join(dir, "node_modules/zod"));
  return dir;
}

export function node(cwd: string, args: string[], env = {}) {
  return new Promise<{ code: number | string; stdout: string; stderr: string }>((resolve) => {
    execFile(
      process.execPath,
      args,
      { cwd, env: cleanEnv({ ...storeEnv(cwd), ...env }), maxBuffer: 2 ** 28 },
      (error, stdout, stderr) => resolve({ code: error?.code ?? error?.signal ?? 0, stdout, stderr }),
    );
  });
}

export const cli = (cwd: string, args: string[], env = {}) => node(cwd, [CLI, ...args], env);
