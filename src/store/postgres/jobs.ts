import { createHash } from "node:crypto";
import type { ConstructorOptions, PgBoss } from "pg-boss";
import type { Deliveries, DeliveryListener } from "../../core/store.js";
import type { Database } from "../database.js";
import type { Address } from "./address.js";
import { ANSWER_TIMEOUT_MS } from "./batch.js";
import { clientOptions } from "./connections.js";
import { dialect } from "./dialect.js";
import { explain, explained, loadPeer } from "./errors.js";

const QUEUE = "runs";
// How long a worker may take between fetching a job and claiming its run.
const CLAIM_SECONDS = 10;

const digest = (text: string): string => `left(encode(sha256(convert_to(${text}, 'UTF8')), 'hex'), 32)`;
const groupOf = (pin: string): string => createHash("sha256").update(pin).digest("hex").slice(0, 32);

/**
 * Keeps one pg-boss job for each top-level run that is queued or running, in the transaction that
 * changes the run. A leased run's job is active, whoever holds it, and each renewal is its heartbeat.
 * So pg-boss offers the run again when any holder falls silent, be it a worker or a service.
 */
export const jobTrigger = ({ jobSchema }: Address): string => `
  CREATE OR REPLACE FUNCTION keep_job() RETURNS trigger LANGUAGE plpgsql AS $$
  DECLARE
    job_id uuid := ${digest("NEW.id")};
    lease_seconds integer := ceil((NEW.lease_until - ${dialect.now}) / 1000.0);
    held boolean := NEW.status = 'running' AND lease_seconds > 0;
    wanted boolean := NEW.status IN ('queued', 'running');
    place record;
  BEGIN
    IF NOT wanted AND TG_OP = 'INSERT' THEN RETURN NULL; END IF;
    INSERT INTO ${jobSchema}.job
      (name, id, data, group_id, policy, retry_limit, keep_until, state, priority, started_on, heartbeat_on, heartbeat_seconds)
    VALUES (
      '${QUEUE}', job_id, jsonb_build_object('id', NEW.id, 'pin', NEW.pin), ${digest("NEW.pin")},
      'standard', 2147483647, now() + interval '50 years',
      CAST(CASE WHEN held OR NOT wanted THEN 'active' ELSE 'created' END AS ${jobSchema}.job_state),
      CAST(NEW.status <> 'queued' AS integer), now(), now(),
      CASE WHEN held THEN lease_seconds ELSE ${CLAIM_SECONDS} END)
    ON CONFLICT (name, id) DO UPDATE SET state = excluded.state, priority = excluded.priority,
      started_on = now(), heartbeat_on = now(), heartbeat_seconds = excluded.heartbeat_seconds
    RETURNING tableoid, ctid INTO place;
    IF NOT wanted THEN
      -- By place, since a search by id gets a plan made for the table's usual, nearly empty state.
      DELETE FROM ${jobSchema}.job WHERE tableoid = place.tableoid AND ctid = place.ctid;
    ELSIF NOT held THEN
      PERFORM pg_notify('${jobSchema}', '');
    END IF;
    RETURN NULL;
  END $$;
  CREATE OR REPLACE TRIGGER keep_job AFTER INSERT OR UPDATE OF status, lease_until ON runs
    FOR EACH ROW WHEN (NEW.parent_id IS NULL) EXECUTE FUNCTION keep_job();`;

/** Makes pg-boss's tables and our queue, which the trigger needs. */
export async function installJobs(address: Address, createSchema: boolean): Promise<void> {
  const boss = await startBoss(address, { createSchema, supervise: false }, () => {});
  try {
    await explained(boss.createQueue(QUEUE), address);
  } finally {
    await boss.stop();
  }
}

export async function openJobs(address: Address, database: Database, listener: DeliveryListener): Promise<Deliveries> {
  const { jobSchema } = address;
  let listening: { close(): Promise<void> } | undefined;
  const boss = await startBoss(address, { superviseIntervalSeconds: 1, monitorIntervalSeconds: 1 }, (error) => {
    if (!error.message.includes("registration was lost")) return listener.onError(explain(error, address));
    // A pooler in transaction mode would lose it again each time.
    setImmediate(() => listening?.close());
    listener.onError(
      `LISTEN doesn't last on ${address.label}, as behind a pooler. This worker will only poll for runs.`,
    );
  });
  try {
    // A worker that makes one pass would be gone before pg-boss first looked for silent holders.
    await boss.supervise(QUEUE);
    listening = await boss.getDb().listen?.(jobSchema, listener.onQueued, listener.onQueued);
  } catch (cause) {
    await boss.stop();
    throw explain(cause, address);
  }
  return {
    async take(limit, except) {
      const ignoreGroups = except.map((pin) => groupOf(JSON.stringify(pin)));
      const fetching = boss.fetch<{ id: string; pin: string }>(QUEUE, { batchSize: limit, ignoreGroups });
      return (await explained(fetching, address)).map(({ data }) => ({ id: data.id, pin: JSON.parse(data.pin) }));
    },
    async giveBack(runId) {
      // The first has the trigger put the job right. The second is for a run that has been pruned.
      await database.write(
        ["UPDATE runs SET status = status WHERE id = ?", runId],
        [
          `DELETE FROM ${jobSchema}.job WHERE name = '${QUEUE}' AND id = CAST(${digest("?")} AS uuid)
            AND NOT EXISTS (SELECT 1 FROM runs WHERE id = ?)`,
          runId,
          runId,
        ],
      );
    },
    async close() {
      await listening?.close();
      await boss.stop();
    },
  };
}

async function startBoss(
  address: Address,
  options: ConstructorOptions,
  onError: (error: Error) => void,
): Promise<PgBoss> {
  const { PgBoss } = await loadPeer(import("pg-boss"));
  // Without a limit, a fetch from a server that has vanished would stall the worker for many minutes.
  const connection = { ...clientOptions(address), query_timeout: ANSWER_TIMEOUT_MS };
  const boss = new PgBoss({
    ...connection,
    schema: address.jobSchema,
    max: 2,
    schedule: false,
    registerInstance: false,
    openTelemetry: { enabled: false },
    ...options,
  });
  boss.on("error", ({ message }) => onError(new Error(message)));
  try {
    return await boss.start();
  } catch (cause) {
    await boss.stop();
    throw explain(cause, address);
  }
}
