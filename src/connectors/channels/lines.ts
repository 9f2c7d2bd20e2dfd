import type { Excerpt } from "./excerpt.js";
import type { MessageItem } from "./message.js";

export interface Line extends MessageItem {
  kind: "text" | "heading" | "item";
}

const WORDS = {
  en: {
    items: (count: number) => `… ${count} more not shown`,
    sections: (count: number) => `… ${count} more ${count === 1 ? "section" : "sections"} not shown`,
  },
  zh: {
    items: (count: number) => `… 另有 ${count} 项未列出`,
    sections: (count: number) => `… 另有 ${count} 个部分未列出`,
  },
};

/** What follows the title, laid out the same for every channel. */
export function linesOf({ summary, sections, sectionsLeftOut, link, language = "en" }: Excerpt): Line[] {
  const words = WORDS[language];
  const lines = summary
    .split("\n")
    .flatMap((text): Line[] => (text.trim() ? [{ kind: "text", text: text.trim() }] : []));
  for (const { title, total, items } of sections) {
    lines.push({ kind: "heading", text: `${title} (${total})`.trim() });
    for (const item of items) lines.push({ ...item, kind: "item", detail: item.detail && ` · ${item.detail}` });
    if (total > items.length) lines.push({ kind: "text", text: words.items(total - items.length) });
  }
  if (sectionsLeftOut > 0) lines.push({ kind: "text", text: words.sections(sectionsLeftOut) });
  if (link) lines.push({ kind: "text", ...link });
  return lines;
}

export function toPlainText(excerpt: Excerpt): string {
  const marks = { text: "", heading: "\n", item: "- " };
  const lines = linesOf(excerpt).map(
    ({ kind, text, detail = "", url }) => `${marks[kind]}${text}${detail}${url ? ` ${url}` : ""}`,
  );
  return [excerpt.title, "", ...lines].join("\n");
}

export function toHtml(excerpt: Excerpt): string {
  const safe = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const lines = linesOf(excerpt).map(({ kind, text, detail = "", url }, index, all) => {
    const body = (url ? `<a href="${safe(url)}">${safe(text)}</a>` : safe(text)) + safe(detail);
    if (kind !== "item") return kind === "heading" ? `<h3>${body}</h3>` : `<p>${body}</p>`;
    return `${all[index - 1]?.kind === kind ? "" : "<ul>"}<li>${body}</li>${all[index + 1]?.kind === kind ? "" : "</ul>"}`;
  });
  return [`<h2>${safe(excerpt.title)}</h2>`, ...lines].join("\n");
}

export function toMarkdown(excerpt: Excerpt, lineBreak: string): string {
  const lines = linesOf(excerpt).map(({ kind, text, detail = "", url }) => {
    const body = (url ? `[${inert(text)}](${url})` : inert(text)) + inert(detail);
    return kind === "heading" ? `**${body}**` : kind === "item" ? `• ${body}` : body;
  });
  return [`### ${inert(excerpt.title)}`, ...lines].join(lineBreak);
}

const MARKUP = /[<>[\]*`\\]|~(?=~)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)|^#(?!\w)|^[-=](?=[-=])/gu;

/** Neither DingTalk nor WeCom documents an escape, so a mark that could be markup becomes its full-width twin. */
const inert = (text: string): string =>
  text.replace(MARKUP, (mark) => String.fromCharCode(mark.charCodeAt(0) + 0xfee0));
