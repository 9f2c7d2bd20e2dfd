import type { Dialect } from "./database.js";
import { experienceTables } from "./experience-tables.js";
import { scheduleTables } from "./schedule-tables.js";

/**
 * Entry N takes a store from format N to N + 1. A released entry never changes: add one instead.
 */
export const MIGRATIONS: readonly ((dialect: Dialect) => string)[] = [
  (dialect) => runTables(dialect) + scheduleTables(dialect) + experienceTables(dialect),
];

export const FORMAT_VERSION = MIGRATIONS.length;

// Large columns come last, so that reading the others doesn't walk their overflow pages.
const runTables = (dialect: Dialect): string => `
  CREATE TABLE runs (
    id TEXT NOT NULL PRIMARY KEY,
    skill TEXT NOT NULL,
    version TEXT NOT NULL,
    tenant TEXT NOT NULL,
    key TEXT,
    parent_id TEXT,
    root_id TEXT NOT NULL,
    status TEXT NOT NULL,
    lease TEXT,
    lease_until BIGINT,
    wakes INTEGER NOT NULL DEFAULT 0,
    takeovers INTEGER NOT NULL DEFAULT 0,
    question_id TEXT,
    deadline BIGINT,
    created_at BIGINT NOT NULL,
    finished_at BIGINT,
    duration_ms DOUBLE PRECISION,
    tokens BIGINT,
    decisions INTEGER,
    fallbacks INTEGER,
    questions INTEGER,
    pin TEXT NOT NULL,
    setting TEXT NOT NULL,
    pause TEXT,
    answer TEXT,
    input TEXT NOT NULL,
    outcome TEXT
  );
  CREATE UNIQUE INDEX runs_by_key ON runs (skill, tenant, key) WHERE key IS NOT NULL;
  CREATE INDEX runs_by_skill ON runs (skill, id);
  CREATE INDEX runs_by_status ON runs (status, id) WHERE status <> 'success';
  CREATE INDEX runs_by_parent ON runs (parent_id, id) WHERE parent_id IS NOT NULL;
  CREATE INDEX runs_by_deadline ON runs (deadline) WHERE deadline IS NOT NULL;

  CREATE TABLE steps (
    run_id TEXT NOT NULL,
    seq INTEGER NOT NULL,
    name TEXT NOT NULL,
    status TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    duration_ms DOUBLE PRECISION NOT NULL,
    attempts INTEGER NOT NULL,
    detail TEXT,
    output TEXT,
    PRIMARY KEY (run_id, seq)
  );

  CREATE TABLE effects (
    run_id TEXT NOT NULL,
    scope TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run_id, scope, key)
  );

  CREATE TABLE files (
    run_id TEXT NOT NULL,
    name TEXT NOT NULL,
    content ${dialect.bytes} NOT NULL,
    PRIMARY KEY (run_id, name)
  );
`;
