import type { Message, MessageItem, MessageSection } from "./message.js";

const LONGEST_TITLE = 150;
const LONGEST_URL = 1000;
const SUMMARY_KEPT_FIRST = 500;

/** The part of a message that a channel has room for. */
export interface Excerpt extends Pick<Message, "title" | "link" | "language"> {
  summary: string;
  sections: Required<MessageSection>[];
  sectionsLeftOut: number;
}

/** The most that a channel shows. Text is counted in characters, and `items` for each section. */
export interface Room {
  summary: number;
  itemText: number;
  items: number;
  sections: number;
}

export const CHAT_ROOM: Room = { summary: 2900, itemText: 300, items: 200, sections: 50 };
export const AMPLE_ROOM: Room = { summary: 100_000, itemText: 10_000, items: 10_000, sections: 1000 };

/** The largest excerpt that `fits`. Every section gives up its items alike, so none crowds out the next. */
export function excerptOf(message: Message, most: Room, fits: (excerpt: Excerpt) => boolean): Excerpt {
  const whole = tidy(message, most);
  const room = { ...most };
  const cut = (): Excerpt => ({
    ...whole,
    summary: clip(whole.summary, room.summary),
    sections: whole.sections
      .slice(0, room.sections)
      .map((each) => ({ ...each, items: each.items.slice(0, room.items) })),
    sectionsLeftOut: Math.max((message.sections?.length ?? 0) - room.sections, 0),
  });
  const sacrifices = [
    ["summary", SUMMARY_KEPT_FIRST],
    ["items", 0],
    ["sections", 0],
    ["summary", 0],
  ] as const;
  for (const [part, least] of sacrifices) {
    if (fits(cut())) break;
    let [low, high]: [number, number] = [least, room[part]];
    while (high - low > 1) {
      room[part] = Math.floor((low + high) / 2);
      if (fits(cut())) low = room[part];
      else high = room[part];
    }
    room[part] = low;
  }
  return cut();
}

export const countLeftOut = (message: Message, excerpt: Excerpt): number =>
  (message.sections ?? []).reduce(
    (sum, section, index) => sum + totalOf(section) - (excerpt.sections[index]?.items.length ?? 0),
    0,
  );

const totalOf = ({ total = 0, items }: MessageSection): number => Math.max(total, items.length);

function tidy({ title, summary = "", sections = [], link, language }: Message, most: Room): Excerpt {
  const tidyItem = ({ text, url, detail = "" }: MessageItem): MessageItem => ({
    text: oneLine(text, most.itemText) || "–",
    url: webUrl(url),
    detail: oneLine(detail, most.itemText) || undefined,
  });
  const url = webUrl(link?.url);
  return {
    title: oneLine(title, LONGEST_TITLE),
    summary: printable(summary.replace(/\r\n?/g, "\n")).trim(),
    sections: sections.slice(0, most.sections).map((section) => ({
      title: oneLine(section.title, LONGEST_TITLE),
      total: totalOf(section),
      items: section.items.slice(0, most.items).map(tidyItem),
    })),
    sectionsLeftOut: 0,
    link: link && url ? { text: oneLine(link.text, LONGEST_TITLE) || "–", url } : undefined,
    language,
  };
}

const printable = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, " ").replace(/\p{Cs}/gu, "\uFFFD");

const oneLine = (text: string, most: number): string => clip(printable(text).replace(/\s+/g, " ").trim(), most);

function clip(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, Math.max(most - 1, 0)).replace(/\p{Cs}$/u, "")}…` : text;
}

function webUrl(text: string | undefined): string | undefined {
  if (!text || !/^https?:\/\//i.test(text) || !URL.canParse(text)) return undefined;
  // These would end a Markdown link or an HTML attribute early.
  const url = new URL(text).href.replace(/[()"`\\]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return url.length <= LONGEST_URL ? url : undefined;
}
