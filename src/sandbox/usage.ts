import { readdirSync, readFileSync, statfsSync, statSync } from "node:fs";

const MB = 2 ** 20;
// Where programs keep temporary files. The native sandbox has its own of each, in memory.
const SCRATCH_FOLDERS = ["/tmp", "/var", "/dev/shm"];

/** What a process and all below it hold in memory and have written to disk. Both are 0 where there is no /proc. */
export function usageOf(pid: number | undefined): { memoryMb: number; diskMb: number } {
  const folders = [`/proc/${pid}`];
  const scratch = new Map<string, number>();
  let [memory, disk] = [0, 0];
  for (const folder of folders) {
    memory += 1024 * sumOf(read(`${folder}/status`), /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm);
    // A process's figures include those of its children that have ended.
    const io = read(`${folder}/io`);
    disk += sumOf(io, /^write_bytes: (\d+)/gm) - sumOf(io, /^cancelled_write_bytes: (\d+)/gm);
    for (const path of SCRATCH_FOLDERS) {
      const bytes = scratch.get(path) ?? ifReadable(() => bytesInScratch(`${folder}/root`, path));
      if (bytes !== undefined) scratch.set(path, bytes);
    }
    for (const thread of ifReadable(() => readdirSync(`${folder}/task`)) ?? []) {
      for (const child of read(`${folder}/task/${thread}/children`).match(/\d+/g) ?? []) folders.push(`/proc/${child}`);
    }
  }
  for (const bytes of scratch.values()) memory += bytes;
  return { memoryMb: memory / MB, diskMb: disk / MB };
}

/** Undefined for a process that sees the host's folder at `path`. */
function bytesInScratch(root: string, path: string): number | undefined {
  if (statSync(root + path).dev === statSync(path).dev) return undefined;
  const { blocks, bfree, bsize } = statfsSync(root + path);
  return (blocks - bfree) * bsize;
}

const sumOf = (text: string, pattern: RegExp): number =>
  [...text.matchAll(pattern)].reduce((sum, [, figure]) => sum + Number(figure), 0);

const read = (path: string): string => ifReadable(() => readFileSync(path, "latin1")) ?? "";

/** A process can end while it is being read. */
function ifReadable<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
