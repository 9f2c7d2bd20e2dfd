import type pg from "pg";
import type { SkillError } from "../../core/errors.js";
import type { Statement, StatementResult } from "../database.js";
import type { Address } from "./address.js";
import { Batch } from "./batch.js";
import { explain, explained, sqlStateOf } from "./errors.js";

const NO_SUCH_PREPARED_STATEMENT = "26000";
const CHANGED_RESULT_TYPE = "0A000";
// A plan made for a nearly empty table can take any index, and the table can fill long before it is next analysed.
const PLANS_LAST_MS = 1000;

export const clientOptions = ({ connectionString }: Address) => ({
  connectionString,
  application_name: "skillwright",
  connectionTimeoutMillis: 10_000,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
});

/** They last for one transaction, which is all that a pooler promises. */
const settingsFor = ({ schema }: Address) => ({
  search_path: schema,
  // A plan is kept, so one made while a table was small must suit the table when it is large.
  enable_seqscan: "off",
  jit: "off",
  // Two shared commits can want each other's rows. Giving way is quicker than deadlock detection.
  lock_timeout: "250ms",
  // Frees the rows of a machine that dies halfway through sending a batch.
  tcp_keepalives_idle: "4",
  tcp_keepalives_interval: "2",
  tcp_keepalives_count: "3",
});

/** How one try of a transaction went. */
export type Sent =
  | { results: StatementResult[]; error?: undefined }
  | { results?: StatementResult[]; error: SkillError; inDoubt: boolean };

/** A pool whose idle connections don't keep the process alive. */
export class Connections {
  readonly #pool: pg.Pool;
  readonly #address: Address;
  readonly #settings: Statement;
  readonly #plannedAt = new WeakMap<object, number>();
  #prepared: WeakMap<object, Set<string>> | undefined = new WeakMap();

  constructor(driver: typeof pg, address: Address, max: number) {
    this.#address = address;
    this.#pool = new driver.Pool({ ...clientOptions(address), max, allowExitOnIdle: true });
    // A broken connection fails the query that is using it. An idle one is just dropped.
    this.#pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
    const calls = Object.entries(settingsFor(address)).map(
      ([name, value]) => `set_config('${name}', '${value}', true)`,
    );
    this.#settings = [`SELECT ${calls.join(" || ")}`];
  }

  /** Runs the statements as one transaction. */
  async send(statements: readonly Statement[]): Promise<Sent> {
    let client: pg.PoolClient;
    try {
      client = await this.#pool.connect();
    } catch (cause) {
      return { error: explain(cause, this.#address), inDoubt: false };
    }
    const prepared = this.#prepared?.get(client) ?? new Set<string>();
    const reusedPlans = prepared.size > 0;
    this.#prepared?.set(client, prepared);
    const preface = [this.#settings];
    if (performance.now() - (this.#plannedAt.get(client) ?? 0) > PLANS_LAST_MS) {
      this.#plannedAt.set(client, performance.now());
      preface.push(["DISCARD PLANS"]);
    }
    const batch = new Batch([...preface, ...statements], prepared);
    const cause = await batch.runOn(client);
    const results = batch.results.slice(preface.length);
    const error = cause && explain(cause, this.#address);
    const inDoubt = error?.code === "store_unavailable";
    client.release(inDoubt);
    if (!error) return { results };

    const state = sqlStateOf(cause);
    // A pooler that doesn't track prepared statements: each batch must bring its own from now on.
    if (state === NO_SUCH_PREPARED_STATEMENT) this.#prepared = undefined;
    if (reusedPlans && (state === NO_SUCH_PREPARED_STATEMENT || state === CHANGED_RESULT_TYPE)) {
      return this.send(statements);
    }
    return { error, inDoubt, results: results.length === statements.length ? results : undefined };
  }

  /** For work too large for one batch. It commits if `work` resolves. */
  async transaction<T>(
    work: (run: (...statements: Statement[]) => Promise<StatementResult[]>) => Promise<T>,
  ): Promise<T> {
    const client = await explained(this.#pool.connect(), this.#address);
    const run = async (...statements: Statement[]): Promise<StatementResult[]> => {
      const batch = new Batch(statements, new Set());
      const cause = await batch.runOn(client);
      if (cause) throw explain(cause, this.#address);
      return batch.results;
    };
    try {
      await run(["BEGIN"], [`SET LOCAL search_path = "${this.#address.schema}"`]);
      const result = await work(run);
      await run(["COMMIT"]);
      return result;
    } finally {
      // Closing the connection rolls back whatever wasn't committed.
      client.release(true);
    }
  }

  /** Runs SQL with no parameters as one transaction. It may be several statements. */
  async script(sql: string): Promise<void> {
    await explained(this.#pool.query(sql), this.#address);
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}
