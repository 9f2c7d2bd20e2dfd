import type { CatalogEntry } from "../core/catalog.js";
import { messageOf, SkillError } from "../core/errors.js";
import type { ModelFailure } from "../core/model.js";
import type { Environment } from "../engine/environment.js";
import { Embeddings, fuse } from "./embedding.js";
import { matchRequest } from "./match.js";
import { type Candidate, createShortlister, type RoutingEntry, type Shortlister } from "./shortlister.js";
import { suggest } from "./suggest.js";
import type { Embedder, Route, RouteOptions } from "./types.js";

const SHORTLIST = 10;
/** Up to this many skills the model sees them all, so a request that shares no word with its skill is still found. */
const SMALL_CATALOG = 40;
const FUSION_DEPTH = 30;
const MAX_REQUEST = 100_000;

/** Routes among the catalog's skills, with one `Stages` for each list of them. */
export class Router {
  readonly #env: Environment;
  readonly #embedder: Embedder | undefined;
  readonly #stages = new WeakMap<readonly CatalogEntry[], Stages>();

  constructor(env: Environment, embedder?: Embedder) {
    this.#env = env;
    this.#embedder = embedder;
  }

  async route(request: string, { profile, signal }: RouteOptions = {}): Promise<Route> {
    checkRequest(request);
    const entries = await this.#env.catalog.entries(profile);
    let stages = this.#stages.get(entries);
    if (!stages) {
      const routable = entries.filter(({ kind, manual }) => kind !== "draft" && !manual);
      stages = new Stages(this.#env, routable, this.#embedder);
      this.#stages.set(entries, stages);
      for (const { code, path, message } of await this.#env.catalog.problems())
        this.#env.logger.warn({ code, path }, message);
    }
    return (await stages.both(request, signal)).route;
  }
}

export function checkRequest(request: unknown): void {
  if (typeof request === "string" && request.trim() !== "" && request.length <= MAX_REQUEST) return;
  throw new SkillError("invalid_input", `A request must be text of 1 to ${MAX_REQUEST} characters.`);
}

/** The two stages of routing, over a fixed list of skills. */
export class Stages {
  readonly #env: Environment;
  readonly #entries: Map<string, RoutingEntry>;
  readonly #shortlister: Shortlister;
  readonly #embeddings: Embeddings | undefined;

  constructor(env: Environment, entries: readonly RoutingEntry[], embedder?: Embedder) {
    this.#env = env;
    this.#entries = new Map(entries.map((entry) => [entry.name, entry]));
    this.#shortlister = createShortlister(entries);
    this.#embeddings = embedder && new Embeddings(embedder, entries);
  }

  suggest(request: string): Candidate | undefined {
    return suggest(this.#shortlister, this.#entries, request);
  }

  async both(text: string, signal?: AbortSignal): Promise<{ route: Route; failure?: ModelFailure }> {
    const { model, secrets } = this.#env;
    const request = secrets.hideInData(text);
    const candidates = await this.#candidates(request);
    const unmatched = { skill: null, confidence: 0, candidates, stage: "shortlist" as const };
    if (candidates.length === 0) return { route: { ...unmatched, reason: "No skill shares a word with the request." } };

    const entries = candidates.map(({ name }) => this.#entries.get(name) as RoutingEntry);
    const verdict = await matchRequest(model, request, entries, signal);
    if (verdict.ok) {
      const { value, reason, usage } = verdict;
      return { route: { ...value, reason, candidates, stage: "model", model: model.nameFor("decision"), usage } };
    }
    const best = this.suggest(request);
    const outcome = best
      ? `so ${best.name} is only suggested, by the request's words`
      : "and no skill stands out by its words";
    const reason = `No model answered, ${outcome}. ${secrets.hideInMessage(verdict.message)}`;
    return { route: { ...unmatched, suggestion: best?.name, confidence: best?.score ?? 0, reason }, failure: verdict };
  }

  async #candidates(request: string): Promise<Candidate[]> {
    if (this.#entries.size <= SMALL_CATALOG) {
      const matched = this.#shortlister.shortlist(request, SMALL_CATALOG);
      const others = [...this.#entries.keys()].filter((name) => !matched.some((each) => each.name === name));
      return [...matched, ...others.map((name) => ({ name, score: 0 }))];
    }
    const byWords = this.#shortlister.shortlist(request, FUSION_DEPTH);
    const byMeaning = await this.#embeddings?.rank(request, FUSION_DEPTH).catch((error) => {
      if (error instanceof SkillError) throw error;
      const cause = this.#env.secrets.hideInMessage(messageOf(error));
      this.#env.logger.warn({ cause }, "The embedder failed, so the shortlist was made by words alone.");
    });
    return (byMeaning ? fuse([byWords, byMeaning]) : byWords).slice(0, SHORTLIST);
  }
}
