import { createHash } from "node:crypto";
import type { DecisionCase } from "./types.js";

export const digest = (...parts: unknown[]): string => createHash("sha256").update(JSON.stringify(parts)).digest("hex");

/**
 * Names a question whoever answers it. Corrections go by this, because a right answer stays right
 * with another model or version, and after the lesson that it has led to.
 */
export function questionOf(asked: Omit<DecisionCase, "runId" | "version" | "given">): string {
  return digest(asked.tenant ?? "", asked.skill, asked.step, asked.criteria, asked.evidence, asked.schema);
}

/** Names a question together with all that bears on the model's answer. The memory goes by this. */
export function fingerprintOf(
  question: string,
  { version, model, votes, lessons }: { version: string; model: string; votes: number; lessons: readonly string[] },
): string {
  return digest(question, version, model, votes, lessons);
}
