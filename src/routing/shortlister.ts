import { termsOf } from "./terms.js";

export interface RoutingEntry {
  name: string;
  description: string;
  category?: string;
  triggers?: readonly string[];
  examples?: readonly string[];
  notFor?: readonly string[];
}

export interface Candidate {
  name: string;
  score: number;
}

export interface Shortlister {
  /** The `k` best matches, best first. A skill that shares nothing with the request is left out. */
  shortlist(request: string, k?: number): Candidate[];
}

export function createShortlister(entries: readonly RoutingEntry[]): Shortlister {
  const documents = entries.map(({ name, description, triggers = [], examples = [] }) => ({
    name,
    terms: new Set(termsOf([name, description, ...triggers, ...examples].join(" "))),
  }));
  return {
    shortlist(request, k = 10) {
      const terms = termsOf(request);
      return documents
        .map((each) => ({ name: each.name, score: terms.filter((term) => each.terms.has(term)).length / terms.length }))
        .filter(({ score }) => score > 0)
        .sort((a, b) => b.score - a.score)
        .slice(0, k);
    },
  };
}
