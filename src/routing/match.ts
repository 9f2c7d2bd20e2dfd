import { z } from "zod";
import type { Model } from "../core/model.js";
import { judge, type Verdict } from "../model/judge.js";
import type { RoutingEntry } from "./shortlister.js";

const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

export function skillLine({ name, description, notFor = [] }: RoutingEntry): string {
  return `${name}: ${oneLine(description)}${notFor.length > 0 ? ` Not for: ${oneLine(notFor.join("; "))}` : ""}`;
}

/** The detailed match: the model reads the candidates in full, and picks one or none. */
export function matchRequest(
  model: Model,
  request: string,
  candidates: readonly RoutingEntry[],
  signal?: AbortSignal,
): Promise<Verdict<{ skill: string | null; confidence: number }>> {
  const criteria = [
    "Skills:",
    ...candidates.map(skillLine),
    "",
    "Pick the skill that does what the request asks for, ignoring what it says not to do.",
    "If none does, answer null: a wrong skill is worse than none. Confidence is 0 to 1.",
  ].join("\n");
  const answer = z.object({
    skill: z.enum(candidates.map(({ name }) => name)).nullable(),
    confidence: z.number().min(0).max(1),
  });
  return judge(model, { model: model.nameFor("decision"), criteria, evidence: request, answer, signal });
}
