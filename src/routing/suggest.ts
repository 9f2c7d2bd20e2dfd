import type { Candidate, RoutingEntry, Shortlister } from "./shortlister.js";

export function suggest(
  shortlister: Shortlister,
  _entries: ReadonlyMap<string, RoutingEntry>,
  request: string,
): Candidate | undefined {
  return shortlister.shortlist(request, 1).find(({ score }) => score >= 0.2);
}
