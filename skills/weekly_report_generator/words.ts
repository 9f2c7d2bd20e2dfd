import type { SourceNote } from "skillwright/connectors";
import { counted, describeNote } from "../fetch_task_records/notes.js";
import type { Gap } from "./coverage.js";
import type { Reason, Severity, Verdict } from "./exceptions.js";

const figure = (count: number): string => count.toLocaleString("en");

const en = {
  /** The templates get these as `t`. */
  labels: {
    title: "Weekly report",
    attention: "Needs attention",
    allClear: "No open task is flagged as blocked, overdue, urgent and unassigned, or stale.",
    shipped: "Shipped",
    nothingShipped: "No completion is recorded for this week.",
    cancelled: "Cancelled",
    trend: "Last eight weeks",
    dueNext: "Due next week",
    load: "Load by person",
    data: "About the data",
    created: "Created",
    completed: "Completed",
    backlog: "Backlog",
    median: "Median days to finish",
    week: "Week of",
    task: "Task",
    owner: "Owner",
    why: "Why",
    age: "Age",
    due: "Due",
    severity: "Severity",
    person: "Person",
    open: "Open",
    inProgress: "In progress",
    flagged: "Flagged",
    unassigned: "Unassigned",
  },
  verdicts: {
    on_track: "On track",
    at_risk: "At risk",
    off_track: "Off track",
    no_data: "No data for this week",
  } as Record<Verdict, string>,
  severities: { high: "High", medium: "Medium", low: "Low" } as Record<Severity, string>,
  counts: {
    blocked: (count) => `${figure(count)} blocked`,
    overdue: (count) => `${figure(count)} overdue`,
    urgentUnassigned: (count) => `${figure(count)} urgent and unassigned`,
    stale: (count) => `${figure(count)} stale`,
    completed: (count) => `${figure(count)} completed`,
    created: (count) => `${figure(count)} created`,
  } as Record<Reason | "completed" | "created", (count: number) => string>,
  reasons: {
    blocked: () => "Blocked",
    overdue: (days) => `${counted(days, "day")} overdue`,
    urgentUnassigned: () => "Urgent, no owner",
    stale: (days) => `No update for ${counted(days, "day")}`,
  } as Record<Reason, (days: number) => string>,
  gaps: {
    stale_data: ({ day, severity }) =>
      severity === "low"
        ? `The last change in the data is on ${day}. If it was exported before the week ended, it is stale.`
        : `The data looks stale: its last change is on ${day}, so later work may be missing.`,
    week_before_data: ({ day }) => `The data begins on ${day}, after this week.`,
    week_unfinished: () => "The week is not over, so its figures can still change.",
    later_statuses: ({ day }) => `Statuses and owners are as of ${day}, not the end of the week.`,
    undated_completions: ({ count = 0 }) =>
      `Done with no completion date, and so counted in no week: ${counted(count, "task")}.`,
    undated_creations: ({ count = 0 }) =>
      `No creation date, and so counted as created in no week: ${counted(count, "task")}.`,
  } as Record<Gap["code"], (gap: Gap) => string>,
  note: describeNote,
  list: (parts: string[]) => parts.join(", "),
  reason: (problems: string, flow: string) => `${problems || "Nothing is flagged"}. ${flow}.`,
  headline: (verdict: string, reason: string) => `${verdict}: ${reason}`,
  days: (days: number) => counted(days, "day"),
  change: (change: string) => (change === "0" ? "same as the week before" : `${change} on the week before`),
  unknown: "not in the data",
  more: (count: number) => `and ${figure(count)} more`,
  source: (name: string, records: number, zone: string) =>
    `${counted(records, "task")} from ${name}. Times are in ${zone}.`,
  encoding: (name: string) => `The file was read as ${name}.`,
  passedIn: "the records given",
  sample: "a made-up sample",
  byModel:
    "The figures are computed from the records. A model wrote the summary, grades and notes, which were checked for numbers and tickets that the data lacks.",
  byRules: "The figures and grades come from fixed rules. No model wrote any of this report.",
  approval: (title: string, headline: string, file: string | null, channels: string[]) =>
    `${channels.length > 0 ? `Send "${title}" to ${channels.join(", ")}` : `Approve "${title}"`}? ${headline}${file ? ` Read it at ${file}` : ""}`,
};

export type Words = typeof en;

function noteInChinese({ kind, count, examples }: SourceNote): string {
  const list = examples.join("、");
  return {
    partial: `数据源只有 ${figure(count)} 条记录，可能只是完整列表的第一页。`,
    unknown_status: `${figure(count)} 项任务的状态无法识别（${list}），按未完成计。`,
    repeated: `${figure(count)} 行重复（${list}），每项任务只按最新一行计一次。`,
    not_tasks: `${figure(count)} 行是标题、合计或备注（第 ${list} 行），未计入。`,
    other_sheets: `另有 ${count} 个工作表未读取（${list}）。`,
    pull_requests: `${figure(count)} 个拉取请求未计入。`,
  }[kind];
}

const zh: Words = {
  labels: {
    title: "周报",
    attention: "需要关注",
    allClear: "没有被标记为受阻、逾期、紧急且无人负责或停滞的任务。",
    shipped: "本周完成",
    nothingShipped: "本周没有完成记录。",
    cancelled: "已取消",
    trend: "近八周趋势",
    dueNext: "下周到期",
    load: "人员负载",
    data: "数据说明",
    created: "新增",
    completed: "完成",
    backlog: "积压",
    median: "完成用时中位数（天）",
    week: "周起始日",
    task: "任务",
    owner: "负责人",
    why: "原因",
    age: "已创建",
    due: "到期",
    severity: "严重程度",
    person: "成员",
    open: "未完成",
    inProgress: "进行中",
    flagged: "需关注",
    unassigned: "未分配",
  },
  verdicts: { on_track: "进展正常", at_risk: "存在风险", off_track: "偏离计划", no_data: "本周无数据" },
  severities: { high: "高", medium: "中", low: "低" },
  counts: {
    blocked: (count) => `${figure(count)} 项受阻`,
    overdue: (count) => `${figure(count)} 项逾期`,
    urgentUnassigned: (count) => `${figure(count)} 项紧急且无人负责`,
    stale: (count) => `${figure(count)} 项停滞`,
    completed: (count) => `完成 ${figure(count)} 项`,
    created: (count) => `新增 ${figure(count)} 项`,
  },
  reasons: {
    blocked: () => "受阻",
    overdue: (days) => `逾期 ${days} 天`,
    urgentUnassigned: () => "紧急且无人负责",
    stale: (days) => `${days} 天未更新`,
  },
  gaps: {
    stale_data: ({ day, severity }) =>
      severity === "low"
        ? `数据的最后一次变更在 ${day}。如果导出早于本周结束，数据可能已过时。`
        : `数据可能已过时：最后一次变更在 ${day}，之后的工作可能未包含在内。`,
    week_before_data: ({ day }) => `数据从 ${day} 开始，晚于本周。`,
    week_unfinished: () => "本周尚未结束，数字仍可能变化。",
    later_statuses: ({ day }) => `状态和负责人以 ${day} 为准，而非本周结束时。`,
    undated_completions: ({ count = 0 }) => `${figure(count)} 项任务已完成但没有完成日期，未计入任何一周。`,
    undated_creations: ({ count = 0 }) => `${figure(count)} 项任务没有创建日期，未计入任何一周的新增。`,
  },
  note: noteInChinese,
  list: (parts) => parts.join("，"),
  reason: (problems, flow) => `${problems || "没有需要关注的任务"}。${flow}。`,
  headline: (verdict, reason) => `${verdict}：${reason}`,
  days: (days) => `${days} 天`,
  change: (change) => (change === "0" ? "与上周持平" : `较上周 ${change}`),
  unknown: "数据中没有",
  more: (count) => `另有 ${figure(count)} 项`,
  source: (name, records, zone) => `共 ${figure(records)} 项任务，来源：${name}。时区：${zone}。`,
  encoding: (name) => `文件按 ${name} 编码读取。`,
  passedIn: "传入的记录",
  sample: "虚构的示例数据",
  byModel: "数字由程序根据记录算出。摘要、分级和说明由模型撰写，其中的数字和任务编号已与数据核对。",
  byRules: "数字和分级均由固定规则得出，本报告没有模型撰写的内容。",
  approval: (title, headline, file, channels) =>
    `${channels.length > 0 ? `是否将“${title}”发送到 ${channels.join("、")}` : `是否批准“${title}”`}？${headline}${file ? `全文见 ${file}` : ""}`,
};

export const WORDS = { en, zh };
