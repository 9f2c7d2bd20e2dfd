import type { Scope } from "../experience/types.js";

export interface RolloutOption {
  canary: string;
  /** The canary's share of new runs, from 0 to 100. */
  percent: number;
  /** Default: the newest version before the canary that was not rolled back. */
  stable?: string;
  /** How many runs each version needs before the two are compared. Default 20. */
  minRuns?: number;
}

export interface Tally {
  runs: number;
  failed: number;
}

/** Where the new runs of a skill with several versions go. */
export interface Rollout {
  skill: string;
  versions: readonly string[];
  /** "newest": no rollout is set, so the newest version gets everything. */
  state: "newest" | "canary" | "promoted" | "rolled_back";
  canary: string;
  /** Absent when no earlier version is left to fall back to. */
  stable?: string;
  /** The share of new runs that the canary gets now. */
  percent: number;
  /** The recent runs by which the two are compared. */
  sample: { canary: Tally; stable: Tally };
  /** Of the last promotion, rollback or restart. */
  change?: { by: string; reason?: string; at: Date };
}

export interface RolloutChange {
  by?: string;
  reason?: string;
}

export interface HealthOptions extends Scope {
  /** How many UTC days to cover, today included. Default 14. */
  days?: number;
}

export interface HealthDay {
  /** Such as "2027-01-04", in UTC. */
  day: string;
  /** Those that finished on that day. */
  runs: number;
  failed: number;
  tokens: number;
}

/** Each rate is from 0 to 1, and absent when there is nothing to work it out from. */
export interface VersionHealth {
  version: string;
  /** Those that finished in the period, and those that are unfinished now. */
  runs: number;
  succeeded: number;
  failed: number;
  cancelled: number;
  /** Waiting for a person now. */
  waiting: number;
  /** Finished runs that asked a person. */
  asked: number;
  /** Of the runs that succeeded or failed. */
  successRate?: number;
  /** Working time, without waits for people, of the latest 2,000 successful runs. */
  p50Ms?: number;
  p95Ms?: number;
  tokens: number;
  decisions: number;
  fallbackShare?: number;
  /** From votes and from `evalDecisions`. */
  agreement?: number;
  corrections: number;
  /** One for each day of the period, oldest first. */
  series: HealthDay[];
}

export interface HealthFlag {
  code: "rarely_used" | "overlap" | "missed_triggers" | "false_triggers" | "failing" | "fallbacks" | "unsteady";
  /** What to work on. */
  mend: "description" | "boundaries" | "steps";
  message: string;
  version?: string;
}

export interface SkillHealth {
  skill: string;
  /** From its trigger tests: the share of its own requests that reach it. */
  triggerRate?: number;
  /** From its trigger tests: the share of other requests that reach it. */
  falseTriggerRate?: number;
  versions: VersionHealth[];
  flags: HealthFlag[];
}

export interface HealthReport {
  /** The first and last UTC day. */
  from: string;
  to: string;
  skills: SkillHealth[];
  overlaps: { skills: [string, string]; score: number }[];
}

export interface LintOptions {
  /** Default: the project's own skills. */
  skills?: readonly string[];
  /** Records the output schemas as they are now, for a change that needs no new version. */
  acceptOutputs?: boolean;
}

export interface LintFinding {
  skill: string;
  version?: string;
  rule:
    | "vague_description"
    | "missing_not_for"
    | "missing_trigger_tests"
    | "too_many_options"
    | "too_many_fields"
    | "output_changed"
    | "unloadable"
    | "invalid_waiver";
  /** Only an "error" fails the command. */
  level: "error" | "advice" | "waived";
  message: string;
}
