import type { Runtime, RuntimeOptions } from "../runtime.js";

/** Opens the project's runtime for one command. It is imported late, to keep `--help` quick. */
export async function withRuntime<T>(
  work: (runtime: Runtime) => Promise<T>,
  options: RuntimeOptions<never> = {},
): Promise<T> {
  const { createRuntime } = await import("../runtime.js");
  const runtime = createRuntime(options);
  try {
    return await work(runtime);
  } finally {
    await runtime.close();
  }
}

/** Ctrl-C means "don't", so it aborts the call. Otherwise a worker would later finish the run. */
export function interruptibly<T>(call: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interrupted = new AbortController();
  const abort = (): void => interrupted.abort();
  process.once("SIGINT", abort);
  return call(interrupted.signal).finally(() => process.off("SIGINT", abort));
}

/** Resolves on the first SIGINT or SIGTERM. A second one ends the process as usual. */
export function untilSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    const received = (signal: NodeJS.Signals): void => {
      process.off("SIGINT", received).off("SIGTERM", received);
      resolve(signal);
    };
    process.on("SIGINT", received).on("SIGTERM", received);
  });
}

export function currentUser(): string {
  return process.env.USER ?? process.env.USERNAME ?? `uid ${process.getuid?.()}`;
}
