import { buildPostings } from "./postings.js";
import { weightedTerms } from "./terms.js";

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

/** Ranks skills by the words that they share with a request, with no model. */
export function createShortlister(entries: readonly RoutingEntry[]): Shortlister {
  const names = entries.map((entry) => entry.name);
  const { ids, starts, skills, scores } = buildPostings(entries);
  const totals = new Float32Array(names.length);
  return {
    shortlist(request, k = 10) {
      totals.fill(0);
      let most = 0;
      for (const [key, { weight: once, count }] of countedTerms(request)) {
        const weight = once * Math.sqrt(count);
        most += weight;
        const id = ids.get(key);
        if (id === undefined) continue;
        for (let place = starts[id] as number, end = starts[id + 1] as number; place < end; place++) {
          (totals[skills[place] as number] as number) += weight * (scores[place] as number);
        }
      }
      return highest(totals, k).map((skill) => ({
        name: names[skill] as string,
        score: (totals[skill] as number) / most,
      }));
    },
  };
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
