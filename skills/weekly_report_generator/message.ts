import type { Message, MessageItem } from "skillwright/connectors";
import { fileNameOf } from "./files.js";
import type { Report } from "./render.js";
import type { TaskRow } from "./view.js";

export const subjectOf = ({ view }: Report): string => `${view.title} · ${view.week}`;

/** Chat channels get the lists, as far as they fit, under their true totals. Mail gets the whole report. */
export function messageOf(report: Report): Message {
  const { t, language, dates, headline, summary, warnings, attention, shipped, dueNext } = report.view;
  const item = ({ ref, title, url, owner }: TaskRow, ...details: string[]): MessageItem => ({
    text: `${ref} ${title}`.trim(),
    ...(url && { url }),
    detail: [owner ?? t.unassigned, ...details].join(" · "),
  });
  const sections = [
    { title: t.attention, total: attention.total, items: attention.rows.map((row) => item(row, ...row.reasons)) },
    { title: t.shipped, total: shipped.total, items: shipped.rows.map((row) => item(row)) },
    { title: t.dueNext, total: dueNext.total, items: dueNext.rows.map((row) => item(row, row.due)) },
  ];
  return {
    title: subjectOf(report),
    summary: [dates, headline, ...warnings, summary].filter(Boolean).join("\n"),
    sections: sections.filter(({ total }) => total > 0),
    html: report.mail,
    attachments: [{ name: `${fileNameOf(report)}.html`, content: report.html }],
    language,
  };
}
