import { buildPostings, type Postings } from "./postings.js";
import { termsOf, weightedTerms } from "./terms.js";

const FEEDBACK = { settled: 7, leaders: 3, terms: 20, weight: 0.5 };

export interface RoutingEntry {
  name: string;
  description: string;
  category?: string;
  triggers?: readonly string[];
  examples?: readonly string[];
  /** Left to the detailed match: a skill that a request is near to belongs on the shortlist. */
  notFor?: readonly string[];
}

export interface Candidate {
  name: string;
  /** From 0 to 1. */
  score: number;
}

export interface Shortlister {
  /** The `k` best matches, best first. A skill that shares nothing with the request is left out. */
  shortlist(request: string, k?: number): Candidate[];
}

/** A term's id, and how much a match with it counts. */
type Query = [id: number, weight: number][];

/** Ranks skills by the words that they share with a request, with no model. */
export function createShortlister(given: readonly RoutingEntry[]): Shortlister {
  const entries = [...given];
  const postings = buildPostings(entries);
  const totals = new Float32Array(entries.length);
  const likeness = new Float32Array(entries.length);
  const keyTerms = new Map<number, Query>();

  // The right skill often shares few words with the request, but many with the skills that do. So below
  // the settled places, those that are like the leaders move up.
  const favourLookalikes = (): void => {
    const settled = highest(totals, FEEDBACK.settled);
    if (settled.length < FEEDBACK.settled) return;
    const kept = settled.map((skill) => totals[skill] as number);
    const query = settled.slice(0, FEEDBACK.leaders).flatMap((skill): Query => {
      const own = keyTerms.get(skill) ?? keyTermsOf(postings, entries[skill] as RoutingEntry, skill);
      keyTerms.set(skill, own);
      return own.map(([id, score]) => [id, score * (totals[skill] as number)]);
    });
    scoreInto(likeness, postings, query);
    const most = likeness[highest(likeness, 1)[0] ?? 0] || 1;
    const [lift, ceiling] = [FEEDBACK.weight * Math.max(...kept), Math.min(...kept)];
    // Just under the last settled score, so that a tie can't change the order.
    const scale = (0.999 * ceiling) / (ceiling + lift);
    for (let skill = 0; skill < totals.length; skill++) {
      const total = totals[skill] as number;
      if (total > 0) totals[skill] = scale * (total + (lift * (likeness[skill] as number)) / most);
    }
    for (const [place, skill] of settled.entries()) totals[skill] = kept[place] as number;
  };

  return {
    shortlist(request, k = 10) {
      const query: Query = [];
      let most = 0;
      for (const [key, { weight: once, count }] of countedTerms(request)) {
        const weight = once * Math.sqrt(count);
        const id = postings.ids.get(key);
        if (id !== undefined) query.push([id, weight]);
        most += weight;
      }
      scoreInto(totals, postings, query);
      if (k > FEEDBACK.settled) favourLookalikes();
      return highest(totals, k).map((skill) => ({
        name: (entries[skill] as RoutingEntry).name,
        score: (totals[skill] as number) / most,
      }));
    },
  };
}

function scoreInto(totals: Float32Array, { starts, skills, scores }: Postings, query: Query): void {
  totals.fill(0);
  for (const [id, weight] of query) {
    for (let place = starts[id] as number, end = starts[id + 1] as number; place < end; place++) {
      (totals[skills[place] as number] as number) += weight * (scores[place] as number);
    }
  }
}

/** The words that set a skill apart most. */
function keyTermsOf({ ids, starts, skills, scores }: Postings, entry: RoutingEntry, skill: number): Query {
  const own = new Set(termsOf(textOf(entry)).flatMap((key) => ids.get(key) ?? []));
  const scored: Query = [...own].map((id) => [id, scores[skills.indexOf(skill, starts[id])] ?? 0]);
  return scored.sort((a, b) => b[1] - a[1]).slice(0, FEEDBACK.terms);
}

/** All that a skill says of what it is for. */
export function textOf({ name, description, triggers, examples }: RoutingEntry): string {
  return [name, description, triggers, examples].flat().join("\n");
}

function countedTerms(request: string): Map<string, { weight: number; count: number }> {
  const counted = new Map<string, { weight: number; count: number }>();
  for (const { key, weight } of weightedTerms(request)) {
    const before = counted.get(key);
    counted.set(key, { weight: Math.max(weight, before?.weight ?? 0), count: (before?.count ?? 0) + 1 });
  }
  return counted;
}

/** The places of the `k` highest totals above 0. Of equal ones, the earlier comes first. */
function highest(totals: Float32Array, k: number): number[] {
  if (!(k >= 1)) return [];
  const cut = (places: number[]): number[] =>
    places.sort((a, b) => (totals[b] as number) - (totals[a] as number)).slice(0, k);
  let best: number[] = [];
  let floor = 0;
  for (let place = 0; place < totals.length; place++) {
    if ((totals[place] as number) <= floor || best.push(place) < 2 * k) continue;
    best = cut(best);
    floor = totals[best.at(-1) as number] as number;
  }
  return cut(best);
}
