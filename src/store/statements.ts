import type { Dialect } from "./database.js";

// Repeating a partial index's condition is what lets SQLite use it.
const NOT_SUCCESS = "status <> 'success'";
const UNFINISHED = "status IN ('queued', 'running', 'need_human_input')";
const NO_PAUSE = "pause = NULL, answer = NULL, question_id = NULL, deadline = NULL";
const LEASED = "id = ? AND lease = ?";

/** The ids of the runs that `seed` selects, and of those below them that meet `condition`. */
const tree = (seed: string, condition = "TRUE"): string => `(
  WITH RECURSIVE tree (id) AS (
    SELECT id FROM runs WHERE ${seed} AND ${condition}
    UNION ALL SELECT runs.id FROM tree JOIN runs ON runs.parent_id = tree.id WHERE ${condition}
  ) SELECT id FROM tree)`;

export const PRUNED_TABLES = ["steps", "effects", "files"] as const;

export type RunStatements = ReturnType<typeof runStatements>;

export function runStatements({ now, list, lockRows }: Dialect, leaseMs: number) {
  const leaseEnd = `${now} + ${Math.round(leaseMs)}`;
  const ifLeased = `FROM runs WHERE ${LEASED} ${lockRows}`;
  const take = `UPDATE runs SET status = 'running', lease = ?, lease_until = ${leaseEnd},
    takeovers = takeovers + CASE WHEN status = 'running' THEN 1 ELSE 0 END`;
  const oldest = (condition: string): string => `SELECT * FROM (
    SELECT id, pin FROM runs WHERE ${NOT_SUCCESS} AND ${condition} AND parent_id IS NULL AND pin NOT IN ${list}
    ORDER BY id LIMIT ?) AS found`;
  // A retry between choosing a tree and deleting it makes the root unfinished, which spares the tree.
  const prunedTrees = tree(`id IN ${list} AND finished_at IS NOT NULL`);

  return {
    insert: `INSERT INTO runs
      (id, skill, version, tenant, key, parent_id, root_id, status, lease, lease_until, created_at, pin, setting, input)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ${leaseEnd}, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
    get: "SELECT * FROM runs WHERE id = ?",
    getByKey: "SELECT * FROM runs WHERE skill = ? AND tenant = ? AND key = ?",
    list: (conditions: string[]): string => `SELECT
      id, skill, version, tenant, parent_id, status, created_at, finished_at, setting, pause
      FROM runs WHERE ${conditions.join(" AND ")} ORDER BY id DESC LIMIT ?`,
    steps: "SELECT * FROM steps WHERE run_id = ? ORDER BY seq",

    claimable: `${oldest(`status = 'running' AND lease_until < ${now}`)} UNION ALL ${oldest("status = 'queued'")}`,
    // Given an OR, Postgres would walk the whole index of unfinished runs, believing it as short as it usually is.
    claim: `${take} WHERE id = ?
      AND CASE status WHEN 'queued' THEN TRUE WHEN 'running' THEN lease_until < ${now} END RETURNING *`,
    claimChild: `${take} WHERE id = ? AND ${UNFINISHED} AND question_id IS NULL
      AND EXISTS (SELECT 1 ${ifLeased}) RETURNING *`,
    renew: `UPDATE runs SET lease_until = ${leaseEnd}
      WHERE ${NOT_SUCCESS} AND status = 'running' AND lease IN ${list} RETURNING lease`,
    release: `UPDATE runs SET status = 'queued', lease = NULL WHERE ${LEASED}`,

    addStep: `INSERT INTO steps (run_id, seq, name, status, started_at, duration_ms, attempts, detail, output)
      SELECT id, ?, ?, ?, ?, ?, ?, ?, ? ${ifLeased}`,
    effects: "SELECT key, value FROM effects WHERE run_id = ? AND scope = ?",
    addEffect: `INSERT INTO effects (run_id, scope, key, value) SELECT id, ?, ?, ? ${ifLeased}
      ON CONFLICT (run_id, scope, key) DO UPDATE SET value = excluded.value`,
    addFile: `INSERT INTO files (run_id, name, content) SELECT id, ?, ? ${ifLeased}
      ON CONFLICT (run_id, name) DO UPDATE SET content = excluded.content`,
    files: "SELECT name, length(content) AS bytes FROM files WHERE run_id = ? ORDER BY name",
    readFile: "SELECT content FROM files WHERE run_id = ? AND name = ?",

    park: `UPDATE runs SET status = CASE WHEN wakes = ? OR ? = 0 THEN 'need_human_input' ELSE 'queued' END,
      lease = NULL, pause = ?, answer = NULL, question_id = ?, deadline = ? WHERE ${LEASED} RETURNING status`,
    finish: `UPDATE runs SET status = ?, lease = NULL, ${NO_PAUSE}, outcome = ?, finished_at = ?,
      duration_ms = ?, tokens = ?, decisions = ?, fallbacks = ?, questions = ? WHERE ${LEASED}`,

    answer: `UPDATE runs SET status = 'queued', answer = ?, question_id = NULL, deadline = NULL
      WHERE id = ? AND status = 'need_human_input' AND question_id = ?`,
    wake: `UPDATE runs SET wakes = wakes + 1,
      status = CASE WHEN status = 'need_human_input' AND question_id IS NULL THEN 'queued' ELSE status END WHERE id = ?`,
    overdue: "SELECT id FROM runs WHERE deadline <= ? ORDER BY deadline LIMIT ?",
    cancel: `UPDATE runs SET status = 'cancelled', lease = NULL, ${NO_PAUSE}, finished_at = ?
      WHERE id IN ${tree("id = ?")} AND ${UNFINISHED} RETURNING id`,
    requeue: `UPDATE runs SET status = 'queued', outcome = NULL, finished_at = NULL, takeovers = 0
      WHERE id IN ${tree("id = ?", "status = 'failed'")} AND status = 'failed'`,

    prunable: "SELECT id FROM runs WHERE parent_id IS NULL AND finished_at < ? ORDER BY id LIMIT ?",
    // Keeps a retry from slipping in between the deletions, and finding its steps gone.
    lockRuns: `UPDATE runs SET wakes = wakes WHERE id IN ${list}`,
    pruneRows: PRUNED_TABLES.map((table) => `DELETE FROM ${table} WHERE run_id IN ${prunedTrees}`),
    pruneRuns: `DELETE FROM runs WHERE id IN ${prunedTrees} RETURNING id, parent_id`,
  };
}
