import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Duplex } from "node:stream";

/**
 * Runs this command again as a child whose standard output is our standard error, and relays the protocol over a
 * pipe of its own. Replacing `console.log` would not stop a logger or a subprocess that writes to descriptor 1.
 */
export async function relayToChild(signalled: Promise<unknown>): Promise<void> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1), "--protocol-fd", "3"], {
    stdio: ["ignore", 2, 2, "pipe"],
  });
  // The pipe breaks only when the child has gone, and then its exit code tells the story.
  const protocol = (child.stdio[3] as Duplex).on("error", () => {});
  process.stdin.pipe(protocol).pipe(process.stdout, { end: false });
  signalled.then(() => protocol.end());
  const [code] = await once(child, "close");
  process.exitCode = code ?? 1;
}
