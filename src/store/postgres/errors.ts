import { messageOf, SkillError } from "../../core/errors.js";
import type { Address } from "./address.js";

const CAUSES: readonly [sqlState: RegExp, code: string, advice: string][] = [
  [/^(40|55P03)/, "store_busy", "stayed locked. Look in pg_stat_activity for a transaction that was left open"],
  [/^53100/, "store_full", "is on a full disk. Free some space; unfinished runs can then go on"],
  [/^(28|3D000)/, "store_denied", "turned the connection away. Check the URL's user, password and database"],
  [/^42501/, "store_read_only", "does not let this user do that. Grant it its two schemas, or CREATE on the database"],
  [/^XX00[12]/, "store_corrupt", "is corrupt. Restore a backup"],
  // A failure of the connection has no SQLSTATE. A server that is read-only is usually failing over.
  [/^($|08|53|57|58|25006)/, "store_unavailable", "cannot be used. Check that the server is up, and is the primary"],
];

/** Empty unless the server itself reported the error. */
export function sqlStateOf(error: unknown): string {
  const { code = "", severity } = error as { code?: string; severity?: string };
  return severity ? code : "";
}

export function explain(cause: unknown, { label }: Address): SkillError {
  if (cause instanceof SkillError) return cause;
  const [, code = "store_refused", advice = "refused a statement"] =
    CAUSES.find(([test]) => test.test(sqlStateOf(cause))) ?? [];
  // The cause is left off, because the driver hangs its client, and so the password, on some errors.
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  return new SkillError(code, `The store ${label} ${advice} (${reason}).`);
}

export const explained = <T>(work: Promise<T>, address: Address): Promise<T> =>
  work.catch((cause) => Promise.reject(explain(cause, address)));

export async function loadPeer<Module>(loading: Promise<Module>): Promise<Module> {
  try {
    return await loading;
  } catch (cause) {
    if ((cause as { code?: string }).code !== "ERR_MODULE_NOT_FOUND") throw cause;
    const message = "A Postgres store needs two more packages. Install them with: npm install pg pg-boss";
    throw new SkillError("missing_package", message, { cause });
  }
}
