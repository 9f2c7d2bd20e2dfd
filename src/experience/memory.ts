import { setTimeout as sleep } from "node:timers/promises";
import type { Attempt } from "../engine/attempt.js";
import type { Database } from "../store/database.js";
import { MemoryTable } from "../store/experience-memory.js";
import type { Ruling } from "./votes.js";

const LONGEST_POLL_MS = 100;
// Pruning goes by when an answer was last used, which needn't be known to the minute.
const TOUCH_AFTER_MS = 3_600_000;

export type Settled = Ruling & { recalledFrom?: string };

interface Question {
  fingerprint: string;
  /** Whether the answer schema takes this answer. Its refinements are not in the fingerprint. */
  fits(answer: unknown): boolean;
  askModel(): Promise<Ruling>;
}

const underWay = new WeakMap<Database, Map<string, Promise<Settled>>>();

/** Gives the remembered answer, or else has one run, among all processes, ask the model. */
export async function settle(attempt: Attempt, question: Question): Promise<Settled> {
  const { database } = attempt.execution.env;
  const { fingerprint } = question;
  const leaders = underWay.get(database) ?? new Map<string, Promise<Settled>>();
  underWay.set(database, leaders);

  for (let leader = leaders.get(fingerprint); leader; leader = leaders.get(fingerprint)) {
    // A leader that throws was aborted or lost its run, which says nothing about this one.
    const settled = await leader.catch(() => undefined);
    attempt.throwIfAborted();
    // Sharing what isn't remembered keeps a hundred runs from waiting for a broken model one after another.
    if (settled && !(settled.ok && settled.memorable)) return settled;
    if (settled) return recallOrAsk(attempt, question);
  }
  const leading = untilAborted(attempt, recallOrAsk(attempt, question)).finally(() => leaders.delete(fingerprint));
  leaders.set(fingerprint, leading);
  return leading;
}

async function recallOrAsk(attempt: Attempt, { fingerprint, fits, askModel }: Question): Promise<Settled> {
  const { execution } = attempt;
  const { env, lease, run } = execution;
  const table = new MemoryTable(env.database);
  const now = (): number => env.clock.now().getTime();

  for (let wait = 2; ; wait = Math.min(wait * 2, LONGEST_POLL_MS)) {
    attempt.throwIfAborted();
    const found = await execution.stored(table.find(fingerprint, lease));
    if (found === "claimed") {
      await sleep(wait, undefined, { signal: attempt.signal });
    } else if (found && !found.split && !fits(found.answer)) {
      await execution.stored(table.forget(fingerprint, found));
    } else if (found) {
      if (now() - found.usedAt > TOUCH_AFTER_MS) await execution.stored(table.touch(fingerprint, now()));
      return { ok: true, memory: found, memorable: true, recalledFrom: found.runId };
    } else if (await execution.stored(table.claim(fingerprint, lease, now()))) {
      let ruling: Ruling | undefined;
      try {
        ruling = await askModel();
      } finally {
        if (!(ruling?.ok && ruling.memorable)) await execution.stored(table.release(fingerprint, lease));
      }
      if (!(ruling.ok && ruling.memorable)) return ruling;
      // If this process stalled and another has answered meanwhile, the next pass recalls that answer.
      if (await execution.stored(table.save(fingerprint, run.id, ruling.memory, now()))) return ruling;
    }
  }
}

/** A model that ignores its signal must not hold up the runs that wait for this one. */
function untilAborted<T>({ signal }: Attempt, promise: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason), { once: true });
    promise.then(resolve, reject);
  });
}
