import type { RunContext } from "../core/context.js";
import type { Usage } from "../core/model.js";
import type { RunResult } from "../core/result.js";
import type { JsonSchema } from "../core/schema.js";
import type { Candidate } from "./shortlister.js";

/** Gives one vector for each text, in order. */
export type Embedder = (texts: string[], kind: "skill" | "request") => Promise<readonly ArrayLike<number>[]>;

export interface RouteOptions {
  /** Consider only the skills that this profile of index/policy.yaml allows. */
  profile?: string;
  signal?: AbortSignal;
}

/** The router's answer to a request. */
export interface Route {
  /** The skill that the model chose, or null if none fits or no model answered. */
  skill: string | null;
  /** When no model answered: the best match by words, if one stands out. It is never run unasked. */
  suggestion?: string;
  /** From 0 to 1: the model's own estimate, or else how much of the request the suggestion's words cover. */
  confidence: number;
  reason: string;
  /** The shortlist, best first. */
  candidates: Candidate[];
  /** The last stage that gave an answer. */
  stage: "shortlist" | "model";
  model?: string;
  usage?: Usage;
}

export interface RequestContext extends RouteOptions, Omit<RunContext, "input" | "version" | "folders"> {
  /** Fields that the caller knows. They win over what the model reads from the request. */
  input?: Record<string, unknown>;
  /** The folders that the run's paths may be in. Default: none but the run's workspace. */
  folders?: readonly string[];
}

/** A request that waits for a person before any run starts. It is plain JSON: hand it to `answerRequest`. */
export type PendingRequest = ({ status: "need_confirmation" } | { status: "need_input" }) & {
  request: string;
  route: Route;
  skill: string;
  /** The fields so far. */
  input: Record<string, unknown>;
  question: { text: string; schema: JsonSchema };
};

export type RequestResult = (RunResult & { route: Route }) | { status: "no_skill"; route: Route } | PendingRequest;

/** `expect` is the skill that should take the request, null for none, or whether the file's own skill should. */
export type TriggerCase =
  { input: string; expect: string | boolean | null } | { query: string; should_trigger: boolean };

export interface TriggerOptions {
  /** Default: the project's own skills, or the bundled ones if it has none. */
  skills?: readonly string[];
  /** Default: "model" if there are credentials, else "shortlist", which counts suggestions. */
  stage?: Route["stage"];
  /** Cases by skill name, in place of the folders' triggers.json. */
  cases?: Record<string, readonly TriggerCase[]>;
}

export interface SkillTriggers {
  skill: string;
  positives: number;
  negatives: number;
  /** From 0 to 1. Null without such cases. */
  triggerRate: number | null;
  falseTriggerRate: number | null;
  passed: boolean;
  misses: { input: string; expected: string | null; got: string | null }[];
}

export interface TriggerReport {
  stage: Route["stage"];
  passed: boolean;
  skills: SkillTriggers[];
  /** Requests meant for one skill that went to another, the commonest first. */
  confusions: { expected: string; got: string; count: number }[];
  /** Skills with no cases. */
  untested: string[];
}
