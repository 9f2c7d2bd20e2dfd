import type { Dialect } from "./database.js";

// Slots are never pruned, so that a slot whose run is gone is still known to have run.
export const scheduleTables = (_dialect: Dialect): string => `
  CREATE TABLE schedules (
    name TEXT NOT NULL PRIMARY KEY,
    revision TEXT NOT NULL,
    cron TEXT NOT NULL,
    timezone TEXT NOT NULL,
    next_at BIGINT,
    paused INTEGER NOT NULL,
    notify TEXT NOT NULL,
    definition TEXT
  );
  CREATE INDEX schedules_by_next ON schedules (next_at) WHERE paused = 0;

  CREATE TABLE slots (
    schedule TEXT NOT NULL,
    slot_at BIGINT NOT NULL,
    timezone TEXT NOT NULL,
    origin TEXT NOT NULL,
    state TEXT NOT NULL,
    watched INTEGER NOT NULL,
    run_id TEXT,
    seen TEXT,
    look_at BIGINT,
    reason TEXT,
    PRIMARY KEY (schedule, slot_at)
  );
  CREATE INDEX slots_watched ON slots (schedule, slot_at) WHERE watched = 1;
`;
