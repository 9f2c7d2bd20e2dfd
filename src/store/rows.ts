import type { Pause, RunRecord, RunSetting, RunSummary, StepRecord } from "../core/records.js";
import type { RunStatus } from "../core/result.js";
import { StoredValue } from "../core/values.js";

export interface SummaryRow {
  id: string;
  skill: string;
  version: string;
  tenant: string;
  parent_id: string | null;
  status: RunStatus;
  created_at: number;
  finished_at: number | null;
  setting: string;
  pause: string | null;
}

export interface RunRow extends SummaryRow {
  key: string | null;
  root_id: string;
  wakes: number;
  takeovers: number;
  pin: string;
  answer: string | null;
  input: string;
  outcome: string | null;
}

export interface StepRow {
  seq: number;
  name: string;
  status: StepRecord["status"];
  started_at: number;
  duration_ms: number;
  attempts: number;
  detail: string | null;
  output: string | null;
}

const fromJson = <T>(text: string | null): T | undefined => (text === null ? undefined : JSON.parse(text));

const toHead = (row: SummaryRow): Omit<RunSummary, "skill" | "version" | "trigger"> => ({
  id: row.id,
  status: row.status,
  tenant: row.tenant || undefined,
  parentId: row.parent_id ?? undefined,
  createdAt: row.created_at,
  finishedAt: row.finished_at ?? undefined,
});

export const toSummary = (row: SummaryRow): RunSummary => ({
  ...toHead(row),
  skill: row.skill,
  version: row.version,
  trigger: (JSON.parse(row.setting) as RunSetting).trigger,
  question: row.status === "need_human_input" ? fromJson<Pause>(row.pause)?.questions[0] : undefined,
});

export const toRun = (row: RunRow): RunRecord => ({
  ...toHead(row),
  pin: JSON.parse(row.pin),
  key: row.key ?? undefined,
  rootId: row.root_id,
  input: new StoredValue(row.input),
  setting: JSON.parse(row.setting),
  pause: fromJson(row.pause),
  answer: fromJson(row.answer),
  outcome: fromJson(row.outcome),
  wakes: row.wakes,
  takeovers: row.takeovers,
});

export const toStep = (row: StepRow): StepRecord => ({
  seq: row.seq,
  name: row.name,
  status: row.status,
  startedAt: row.started_at,
  durationMs: row.duration_ms,
  attempts: row.attempts,
  output: row.output === null ? undefined : new StoredValue(row.output),
  detail: fromJson(row.detail) ?? {},
});
