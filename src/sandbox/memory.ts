import { readdirSync, readFileSync } from "node:fs";

/** The memory that a process and all below it have written to. It is 0 where there is no /proc. */
export function treeMemoryMb(pid: number | string | undefined): number {
  let total = 0;
  try {
    const status = readFileSync(`/proc/${pid}/status`, "latin1");
    for (const [, kilobytes] of status.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm)) {
      total += Number(kilobytes) / 1024;
    }
    for (const thread of readdirSync(`/proc/${pid}/task`)) {
      const children = readFileSync(`/proc/${pid}/task/${thread}/children`, "latin1");
      for (const child of children.match(/\d+/g) ?? []) total += treeMemoryMb(child);
    }
  } catch {
    // A process can end while it is being read.
  }
  return total;
}
