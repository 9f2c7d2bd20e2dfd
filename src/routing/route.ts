import type { Usage } from "../core/model.js";
import type { Candidate } from "./shortlister.js";

/** The router's answer to a request. */
export interface Route {
  /** The skill that the model chose, or null if none fits or no model answered. */
  skill: string | null;
  /** When no model answered: the best match by words, if one stands out. It is never run unasked. */
  suggestion?: string;
  /** From 0 to 1. */
  confidence: number;
  reason: string;
  /** The shortlist, best first. */
  candidates: Candidate[];
  /** The last stage that ran. */
  stage: "shortlist" | "model";
  model?: string;
  usage?: Usage;
}
