import type { TaskRecord } from "skillwright/connectors";
import { type Analysis, RULES_ONLY, ticketOf } from "./analysis.js";
import { type Exception, REASONS, SEVERITIES, type Severity } from "./exceptions.js";
import type { Figures, WeekFigures } from "./figures.js";
import type { ReportInput } from "./input.js";
import { SAMPLE } from "./sample.js";
import { WORDS, type Words } from "./words.js";

const LONGEST_TEXT = 200;

export interface TaskRow {
  id: string;
  /** The id as it is shown. */
  ref: string;
  title: string;
  url: string | null;
  owner: string | null;
}

export interface AttentionRow extends TaskRow {
  severity: Severity;
  severityLabel: string;
  reasons: string[];
  age: string | null;
  /** The model's, or null. */
  note: string | null;
}

interface List<Row> {
  total: number;
  rows: Row[];
  /** Such as "and 5 more", or null. */
  more: string | null;
}

/** What a template gets. Its text is plain: each format escapes it. */
export type View = ReturnType<typeof viewOf>;

/** One short line, without the characters that reorder or hide the text around them. */
function tidy(text: string): string {
  const line = text
    .slice(0, 4 * LONGEST_TEXT)
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ")
    .trim();
  return line.length > LONGEST_TEXT ? `${[...line].slice(0, LONGEST_TEXT - 1).join("")}…` : line;
}

const rowOf = ({ id, title, url, assignee }: TaskRecord): TaskRow => ({
  id,
  // Asana's and TAPD's ids are too long to read, and differ at the end.
  ref: tidy(/^\d+$/.test(id) ? `#${id.replace(/^\d{6,}(?=\d{6}$)/, "…")}` : id),
  title: tidy(title),
  url: url ?? null,
  owner: assignee ? tidy(assignee.replaceAll("; ", ", ")) : null,
});

export function viewOf(figures: Figures, answer: Analysis, { language, title, source }: ReportInput) {
  const { period, totals, shown, coverage, trend } = figures;
  const { encoding } = figures.source;
  const words = WORDS[language];
  const analysis = answer.summary.trim() ? answer : RULES_ONLY;
  const dates = (options: Intl.DateTimeFormatOptions) =>
    new Intl.DateTimeFormat(language, { ...options, timeZone: "UTC" });
  const [short, long] = [dates({ month: "short", day: "numeric" }), dates({ dateStyle: "medium" })];
  const [first, last] = [new Date(period.firstDay), new Date(period.lastDay)];
  const listOf = <Row>(total: number, rows: Row[]): List<Row> => ({
    total,
    rows,
    more: total > rows.length ? words.more(total - rows.length) : null,
  });
  const isWarning = ({ severity }: { severity: string }): boolean => severity === "high" || severity === "medium";
  const isGrave = ({ kind }: { kind: string }): boolean => kind === "partial" || kind === "unknown_status";
  const sourceName =
    source === SAMPLE ? words.sample : typeof source === "string" ? figures.source.name : words.passedIn;
  const reason = reasonOf(figures, words);
  const tallest = Math.max(1, ...trend.flatMap(({ created, completed }) => [created, completed]));

  return {
    language,
    t: words.labels,
    title: title ? tidy(title) : words.labels.title,
    week: period.week,
    // Intl writes a Chinese range with slashes.
    dates:
      language === "zh"
        ? `${long.format(first)}至${(first.getUTCFullYear() === last.getUTCFullYear() ? short : long).format(last)}`
        : long.formatRange(first, last),
    verdict: { level: figures.verdict, label: words.verdicts[figures.verdict], reason },
    headline: words.headline(words.verdicts[figures.verdict], reason),
    summary: analysis.summary.replace(/[\s\p{Cc}]+/gu, " ").trim() || null,
    warnings: [
      ...coverage.gaps.filter(isWarning).map((gap) => words.gaps[gap.code](gap)),
      ...figures.notes.filter(isGrave).map(words.note),
    ],
    tiles: tilesOf(figures, words),
    totals,
    byStatus: figures.byStatus,
    attention: listOf(totals.attention, attentionRows(shown.attention, analysis, words)),
    shipped: listOf(totals.completed, shown.completed.map(rowOf)),
    cancelled: listOf(totals.cancelled, shown.cancelled.map(rowOf)),
    dueNext: listOf(
      totals.dueNext,
      shown.dueNext.map((task) => ({ ...rowOf(task), due: short.format(new Date(String(task.due))) })),
    ),
    load: listOf(
      totals.people,
      shown.load.map((load) => ({
        ...load,
        person: load.person === null ? words.labels.unassigned : tidy(load.person),
        share: load.open / Math.max(1, shown.load[0]?.open ?? 0),
      })),
    ),
    trend: trend.map((week) => ({
      ...week,
      label: short.format(new Date(week.firstDay)).replace(/月(\d+)日/, "/$1"),
      longLabel: short.format(new Date(week.firstDay)),
      created: coverage.knowsCreated ? week.created : "–",
      completed: coverage.knowsCompleted ? week.completed : "–",
      createdShare: week.created / tallest,
      completedShare: week.completed / tallest,
    })),
    notes: [
      words.source(sourceName, totals.records, period.timezone),
      ...(encoding && !encoding.startsWith("utf") ? [words.encoding(encoding)] : []),
      ...coverage.gaps.filter((gap) => !isWarning(gap)).map((gap) => words.gaps[gap.code](gap)),
      ...figures.notes.filter((note) => !isGrave(note)).map(words.note),
      analysis === RULES_ONLY ? words.byRules : words.byModel,
    ],
  };
}

function reasonOf({ totals, coverage }: Figures, words: Words): string {
  const flows = (["completed", "created"] as const).filter((name) =>
    name === "created" ? coverage.knowsCreated : coverage.knowsCompleted,
  );
  const say = (names: (keyof Words["counts"])[]): string =>
    words.list(names.map((name) => words.counts[name](totals[name])));
  return words
    .reason(say(REASONS.filter((name) => totals[name] > 0)), say(flows))
    .replace(/(\. \.|。。)$/, (end) => end[0] as string);
}

function tilesOf({ trend, coverage: { knowsCreated, knowsCompleted } }: Figures, words: Words) {
  const [before, now] = trend.slice(-2) as [WeekFigures, WeekFigures];
  const tile = (
    label: string,
    name: "completed" | "created" | "backlog" | "medianDays",
    isKnown: boolean,
    compares = isKnown,
  ) => {
    const [value, earlier] = [isKnown ? now[name] : null, compares ? before[name] : null];
    const change = value === null || earlier === null ? null : Math.round((value - earlier) * 10) / 10 || 0;
    const signed = change?.toLocaleString("en", { signDisplay: "exceptZero" });
    return {
      label,
      value: value?.toLocaleString("en") ?? "–",
      change,
      remark: signed ? words.change(signed) : isKnown ? null : words.unknown,
    };
  };
  const { labels } = words;
  return [
    tile(labels.completed, "completed", knowsCompleted),
    tile(labels.created, "created", knowsCreated),
    tile(labels.backlog, "backlog", true, knowsCreated && knowsCompleted),
    tile(labels.median, "medianDays", knowsCreated && knowsCompleted),
  ];
}

function attentionRows(exceptions: readonly Exception[], { grades }: Analysis, words: Words): AttentionRow[] {
  return exceptions
    .map((exception): AttentionRow => {
      const { task, reasons, ageDays, overdueDays, idleDays } = exception;
      const grade = grades.find(({ ticket }) => ticket === ticketOf(exception));
      const severity = grade?.severity ?? exception.severity;
      return {
        ...rowOf(task),
        severity,
        severityLabel: words.severities[severity],
        reasons: reasons.map((reason) => words.reasons[reason]((reason === "overdue" ? overdueDays : idleDays) ?? 0)),
        age: ageDays === null ? null : words.days(ageDays),
        note: tidy(grade?.note ?? "") || null,
      };
    })
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}
