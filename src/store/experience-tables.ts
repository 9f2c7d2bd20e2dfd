import type { Dialect } from "./database.js";

/** A finished run's UTC day, counted from 1970. A query must spell it the same way to use the index. */
export const FINISH_DAY = "(finished_at / 86400000)";

// runs_for_health holds all that `health` adds up, in the order of its groups, so that neither the table nor
// a sort is needed. A run enters it once, at the end of its group.
export const experienceTables = (_dialect: Dialect): string => `
  CREATE INDEX runs_for_health ON runs
    (skill, version, ${FINISH_DAY}, status, finished_at, tenant, duration_ms, tokens, decisions, fallbacks, questions)
    WHERE finished_at IS NOT NULL;

  CREATE TABLE decisions (
    fingerprint TEXT NOT NULL PRIMARY KEY,
    run_id TEXT NOT NULL,
    lease TEXT,
    used_at BIGINT NOT NULL,
    split INTEGER NOT NULL DEFAULT 0,
    memory TEXT
  );

  CREATE TABLE corrections (
    question TEXT NOT NULL PRIMARY KEY,
    run_id TEXT NOT NULL,
    tenant TEXT NOT NULL,
    skill TEXT NOT NULL,
    version TEXT NOT NULL,
    step TEXT NOT NULL,
    made_by TEXT NOT NULL,
    made_at BIGINT NOT NULL,
    reason TEXT,
    answer TEXT NOT NULL,
    basis TEXT NOT NULL
  );
  CREATE INDEX corrections_by_skill ON corrections (skill, made_at);

  CREATE TABLE agreement (
    skill TEXT NOT NULL,
    version TEXT NOT NULL,
    day INTEGER NOT NULL,
    tenant TEXT NOT NULL,
    samples BIGINT NOT NULL,
    agreeing BIGINT NOT NULL,
    PRIMARY KEY (skill, version, day, tenant)
  );

  CREATE TABLE lessons (
    id TEXT NOT NULL PRIMARY KEY,
    skill TEXT NOT NULL,
    tenant TEXT NOT NULL,
    step TEXT,
    status TEXT NOT NULL,
    origin TEXT NOT NULL,
    audience TEXT NOT NULL,
    shared INTEGER NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    note TEXT NOT NULL,
    runs TEXT NOT NULL,
    text TEXT NOT NULL
  );
  CREATE INDEX lessons_by_skill ON lessons (skill, tenant);

  CREATE TABLE rollouts (
    skill TEXT NOT NULL,
    version TEXT NOT NULL,
    state TEXT NOT NULL,
    after_run TEXT NOT NULL,
    made_by TEXT NOT NULL,
    made_at BIGINT NOT NULL,
    reason TEXT,
    PRIMARY KEY (skill, version)
  );

  CREATE TABLE marks (
    name TEXT NOT NULL PRIMARY KEY,
    value BIGINT NOT NULL
  );
`;
