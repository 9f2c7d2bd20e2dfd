import type { RunFigures, StepRecord } from "../core/records.js";
import type { Risk } from "../core/result.js";
import type { StoredValue } from "../core/values.js";

/** Where a run stands, worked out from its rows alone. */
export class Progress {
  readonly rows: StepRecord[] = [];
  /** The outputs that the next step may read. */
  readonly outputs = new Map<string, StoredValue>();
  /** How often a gate has sent the run back. */
  round = 0;
  findings: string[] = [];

  constructor(rows: readonly StepRecord[]) {
    for (const row of rows) this.add(row);
  }

  /** The index in `procedure` of the step that runs next. */
  get position(): number {
    return this.outputs.size;
  }

  add(row: StepRecord): void {
    this.rows.push(row);
    if (row.status === "done" && row.output) this.outputs.set(row.name, row.output);
    if (row.status !== "sent_back") return;
    const finished = [...this.outputs.keys()];
    for (const name of finished.slice(finished.indexOf(row.detail.backTo ?? ""))) this.outputs.delete(name);
    this.round++;
    this.findings = row.detail.findings ?? [];
  }

  /** A row that a retry or a gate has since replaced adds no risks. */
  risks(): Risk[] {
    const latest = new Map(this.rows.map((row) => [row.name, row.detail.risks ?? []]));
    return [...latest.values()].flat();
  }

  figures(): RunFigures {
    const figures = { durationMs: 0, tokens: 0, decisions: 0, fallbacks: 0, questions: 0 };
    for (const { durationMs, detail } of this.rows) {
      figures.durationMs += durationMs;
      if (detail.usage) figures.tokens += detail.usage.inputTokens + detail.usage.outputTokens;
      if (detail.decision) figures.decisions++;
      if (detail.decision?.source === "fallback") figures.fallbacks++;
      if (detail.question) figures.questions++;
    }
    return figures;
  }
}
