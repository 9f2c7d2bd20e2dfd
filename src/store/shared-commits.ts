import type { Statement, StatementResult } from "./database.js";

/** Runs each write's statements in one transaction, and gives each write's results. */
export type Commit = (writes: readonly (readonly Statement[])[]) => Promise<StatementResult[][]>;

interface Waiting {
  statements: readonly Statement[];
  resolve(results: StatementResult[]): void;
  reject(error: unknown): void;
}

/** Gathers the writes of one turn of the event loop into one commit, and so one sync to disk. */
export class SharedCommits {
  readonly #commit: Commit;
  #waiting: Waiting[] = [];
  #flushing: Promise<void> | undefined;

  constructor(commit: Commit) {
    this.#commit = commit;
  }

  write(statements: readonly Statement[]): Promise<StatementResult[]> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ statements, resolve, reject });
      this.#flushing ??= this.#flush();
    });
  }

  async idle(): Promise<void> {
    await this.#flushing;
  }

  async #flush(): Promise<void> {
    while (this.#waiting.length > 0) {
      await new Promise(setImmediate);
      await this.#settle(this.#waiting.splice(0));
    }
    this.#flushing = undefined;
  }

  async #settle(batch: Waiting[]): Promise<void> {
    try {
      const results = await this.#commit(batch.map((write) => write.statements));
      for (const [index, write] of batch.entries()) write.resolve(results[index] ?? []);
    } catch (error) {
      const { code } = error as { code?: string };
      // Any one write may be to blame, and it must fail alone.
      if (batch.length > 1 && (code === "store_refused" || code === "store_full")) {
        for (const write of batch) await this.#settle([write]);
      } else {
        for (const write of batch) write.reject(error);
      }
    }
  }
}
