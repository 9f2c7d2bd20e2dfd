import { ask, call, decide, decision, Skill, type Step } from "skillwright";
import { deliver, requireChannels, unpackTasks } from "skillwright/connectors";
import { z } from "zod";
import FetchTaskRecords from "../fetch_task_records/skill.js";
import { analysisSchema, criteriaIn, evidenceOf, RULES_ONLY } from "./analysis.js";
import { risksOf } from "./coverage.js";
import { aggregate } from "./figures.js";
import { fileNameOf, writeReport } from "./files.js";
import { fetchInputOf, reportInput } from "./input.js";
import { messageOf, subjectOf } from "./message.js";
import { checkProse } from "./prose.js";
import { recount } from "./recount.js";
import { render } from "./render.js";
import { SAMPLE, SAMPLE_TIME } from "./sample.js";
import { WORDS } from "./words.js";

type At<K extends WeeklyReportGenerator["procedure"][number] | "terminate"> = Step<WeeklyReportGenerator, K>;

export default class WeeklyReportGenerator extends Skill {
  readonly name = "weekly_report_generator";
  readonly description =
    "Use when a team needs a weekly report from its task tracker: what shipped last week, what is blocked or overdue, and what is due next.";
  readonly notFor = ["a daily, monthly or quarterly report", "日报、月报或季报", "assigning tickets to people"];
  readonly category = "reporting";
  readonly triggers = [
    "weekly report",
    "weekly status update",
    "weekly summary",
    "progress report",
    "周报",
    "本周总结",
    "上周工作总结",
  ];
  readonly examples = ["Write last week's report from jira.csv", "根据 TAPD 导出生成上周的周报"];
  readonly dependencies = [FetchTaskRecords];
  readonly input = reportInput;
  readonly waivers = {
    too_many_options: "Only `source` is needed; each option is a flag, and errors name the one to set.",
  };
  readonly procedure = [
    "fetch_task_records",
    "aggregate_by_status",
    "analyze_exceptions",
    "render_to_template",
    "verify_output",
    "save_report",
    "request_approval",
    "deliver_report",
  ] as const;

  async fetch_task_records(step: At<"fetch_task_records">) {
    // A misspelt channel should fail now, not after somebody has approved the report.
    await requireChannels(step, step.input.channels);
    return call(FetchTaskRecords, await fetchInputOf(step.input, step.run.trigger.timezone));
  }

  aggregate_by_status({ input, run, fetch_task_records: found, addRisk }: At<"aggregate_by_status">) {
    // A scheduled run goes by its slot, so a late one still covers the right week.
    const now = input.source === SAMPLE ? SAMPLE_TIME : new Date(run.trigger.slot ?? run.startedAt);
    const figures = aggregate({ ...found, tasks: unpackTasks(found) }, input, now);
    risksOf(figures.coverage).forEach(addRisk);
    return figures;
  }

  @decision()
  analyze_exceptions({ input, aggregate_by_status: figures }: At<"analyze_exceptions">) {
    if (figures.totals.attention === 0) return RULES_ONLY;
    return decide({
      criteria: criteriaIn(input.language),
      evidence: evidenceOf(figures),
      answer: analysisSchema,
      fallback: RULES_ONLY,
    });
  }

  render_to_template({
    input,
    aggregate_by_status: figures,
    analyze_exceptions,
    resolvePath,
  }: At<"render_to_template">) {
    return render(figures, analyze_exceptions, input, resolvePath);
  }

  verify_output(step: At<"verify_output">) {
    const { fetch_task_records: found, aggregate_by_status: figures, analyze_exceptions: analysis } = step;
    recount(found, figures);
    const problems = checkProse(analysis, evidenceOf(figures));
    if (problems.length === 0) return step.render_to_template;

    const message = `The model's text was rejected, so the report keeps to the rules: ${problems.slice(0, 5).join("; ")}.`;
    step.addRisk({ code: "prose_rejected", severity: "medium", message });
    return render(figures, RULES_ONLY, step.input, step.resolvePath);
  }

  async save_report({ input, verify_output: report, run, attach, resolvePath, workspace }: At<"save_report">) {
    await attach(`${fileNameOf(report)}.html`, report.html);
    await attach(`${fileNameOf(report)}.md`, report.markdown);
    // A remote caller's report stays with its run, unless it names a folder that it may use.
    return writeReport(report, resolvePath(input.outDir ?? (run.confined ? workspace() : "reports")));
  }

  request_approval({ input, run, verify_output: report, save_report: files }: At<"request_approval">) {
    if (!input.approval) return null;
    // A remote reader can't open this machine's files, and gets the attached report instead.
    const file = run.confined ? null : files.htmlFile;
    const question = WORDS[input.language].approval(subjectOf(report), report.view.headline, file, input.channels);
    return ask({ question, answer: z.boolean() });
  }

  deliver_report(step: At<"deliver_report">) {
    const channels = step.request_approval === false ? [] : step.input.channels;
    return deliver(step, channels, messageOf(step.verify_output));
  }

  terminate(step: At<"terminate">) {
    const { verdict, period, totals, byStatus, trend, tickets } = step.aggregate_by_status;
    const { headline, summary, attention } = step.verify_output.view;
    const { week, firstDay, lastDay, timezone } = period;
    return {
      artifacts: {
        headline,
        ...step.save_report,
        period: { week, firstDay, lastDay, timezone },
        verdict,
        summary,
        totals,
        byStatus,
        trend,
        attention: attention.rows,
        tickets,
        approved: step.request_approval,
        deliveries: step.deliver_report,
      },
    };
  }
}
