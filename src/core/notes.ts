import type { Note } from "./context.js";
import { SkillError } from "./errors.js";
import type { StepRecord } from "./records.js";

const LISTS = { files: "Files", next: "Next", open: "Open" } as const;
const LISTED = Object.keys(LISTS) as (keyof typeof LISTS)[];
/** The share of a summary that may go to notes in full, so that older ones still get a line. */
const DETAILED_SHARE = 0.7;

export function checkNote(note: Note): Note {
  const isList = (list: unknown): boolean => Array.isArray(list) && list.every((item) => typeof item === "string");
  if (typeof note?.done === "string" && LISTED.every((name) => isList(note[name] ?? []))) return note;
  throw new SkillError("invalid_note", "A note is { done: string, files?, next?, open? }, with lists of strings.");
}

/** A failed step is run again, and then makes its notes again. */
export function notesOf(rows: readonly StepRecord[]): Note[] {
  return rows.flatMap((row) => (row.status === "failed" ? [] : (row.detail.notes ?? [])));
}

const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();
const inBrief = (note: Note): string => `- ${oneLine(note.done)}`;

function inFull(note: Note): string {
  const lines = LISTED.flatMap((name) => {
    const items = (note[name] ?? []).map(oneLine);
    return name === "files" && items.length > 0
      ? `Files: ${items.join(", ")}`
      : items.map((item) => `${LISTS[name]}: ${item}`);
  });
  return [inBrief(note), ...lines].join("\n  - ");
}

export const progressPage = (notes: readonly Note[]): string => `# Progress\n\n${notes.map(inFull).join("\n")}\n`;

/** At most `budget` characters: the newest notes in full, older ones in a line each, and a count of the rest. */
export function summarise(notes: readonly Note[], budget: number): string {
  const whole = notes.map(inFull).join("\n");
  if (whole.length <= budget) return whole;
  const omission = (count: number): string => `(${count} earlier notes are in progress.md)`;
  const room = budget - omission(notes.length).length;
  const lines: string[] = [];
  let used = 0;
  for (const note of notes.toReversed()) {
    const full = inFull(note);
    const clipped = (): string => `${full.slice(0, Math.max(0, room * DETAILED_SHARE - 1))}…`;
    const fits = used + full.length <= room * DETAILED_SHARE;
    const line = fits ? full : lines.length === 0 ? clipped() : inBrief(note);
    used += line.length + 1;
    if (used > room) break;
    lines.unshift(line);
  }
  if (lines.length < notes.length) lines.unshift(omission(notes.length - lines.length));
  return lines.join("\n").slice(0, Math.max(0, budget));
}
