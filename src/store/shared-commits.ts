import type { Statement, StatementResult } from "./database.js";

/** Runs each write's statements in one transaction, and gives each write's results. */
export type Commit = (writes: readonly (readonly Statement[])[]) => Promise<StatementResult[][]>;

interface Waiting {
  statements: readonly Statement[];
  exclusive: boolean;
  resolve(results: StatementResult[]): void;
  reject(error: unknown): void;
}

/** Gathers the writes of one turn of the event loop into one commit, and so one sync to disk. */
export class SharedCommits {
  readonly #commit: Commit;
  readonly #lanes: number;
  readonly #writesPerLane: number;
  readonly #waiting: Waiting[] = [];
  readonly #onIdle: (() => void)[] = [];
  #underWay = 0;
  #exclusive = false;
  #scheduled = false;

  /** Up to `lanes` commits are under way at once, and one more is begun for each `writesPerLane` that wait. */
  constructor(commit: Commit, lanes = 1, writesPerLane = Number.POSITIVE_INFINITY) {
    this.#commit = commit;
    this.#lanes = lanes;
    this.#writesPerLane = writesPerLane;
  }

  /** No other commit is under way beside that of an `exclusive` write. */
  write(statements: readonly Statement[], exclusive = false): Promise<StatementResult[]> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ statements, exclusive, resolve, reject });
      this.#schedule();
    });
  }

  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle.push(resolve);
      this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#underWay + this.#waiting.length === 0) for (const resolve of this.#onIdle.splice(0)) resolve();
    if (this.#scheduled || this.#waiting.length === 0) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.#begin();
    });
  }

  #begin(): void {
    const waiting = this.#waiting;
    while (waiting.length > 0 && !this.#exclusive && this.#underWay < this.#lanes) {
      if (waiting.some((write) => write.exclusive)) {
        if (this.#underWay > 0) return;
        this.#exclusive = true;
      }
      const shares = Math.min(this.#lanes - this.#underWay, Math.ceil(waiting.length / this.#writesPerLane));
      const size = this.#exclusive || shares <= 1 ? waiting.length : Math.ceil(waiting.length / shares);
      this.#underWay++;
      this.#settle(waiting.splice(0, size)).then(() => {
        this.#underWay--;
        this.#exclusive = false;
        this.#schedule();
      });
    }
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
