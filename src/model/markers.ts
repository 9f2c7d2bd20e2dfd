import { createHash } from "node:crypto";
import { toJson } from "../core/json.js";

export function evidenceText(evidence: unknown): string {
  return typeof evidence === "string" ? evidence : toJson(evidence);
}

/**
 * Puts `text`, unchanged, between markers that it can't close. Text that mentions the marker's name
 * gets one with its own hash in it, which it cannot contain; equal text still gives an equal prompt.
 */
export function markAsData(name: string, text: string): string {
  const mentioned = text
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .toLowerCase()
    .includes(name);
  const tag = mentioned ? `${name}-${createHash("sha256").update(text).digest("hex").slice(0, 16)}` : name;
  const warning = mentioned ? `The ${name} ends only at the closing ${tag} tag.\n` : "";
  return `${warning}<${tag}>\n${wellFormed(text)}\n</${tag}>`;
}

/** Half of a surrogate pair, as left by cutting a string, makes a whole request invalid. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\uFFFD");
}

export function lessonsSection(lessons: readonly string[] = []): string | undefined {
  if (lessons.length === 0) return undefined;
  const list = lessons.map((lesson) => `- ${lesson.replaceAll("\n", "\n  ")}`).join("\n");
  return `Lessons from earlier runs. Apply those that bear on this case.\n<lessons>\n${list}\n</lessons>`;
}
