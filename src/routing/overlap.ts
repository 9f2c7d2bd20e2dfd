import { createShortlister, type RoutingEntry } from "./shortlister.js";

const NEIGHBOURS = 4;
const OVERLAP = 0.5;

/** Pairs in which one skill's own words find the other at least half as well as itself, the closest first. */
export function overlappingPairs(entries: readonly RoutingEntry[]): { skills: [string, string]; score: number }[] {
  const shortlister = createShortlister(entries);
  const pairs = new Map<string, { skills: [string, string]; score: number }>();
  for (const { name, description, triggers = [] } of entries) {
    const found = shortlister.shortlist([description, ...triggers].join("\n"), NEIGHBOURS);
    const own = found.find((each) => each.name === name)?.score ?? 0;
    for (const other of found) {
      const score = Math.min(other.score / own, 1);
      const skills = [name, other.name].sort() as [string, string];
      const known = pairs.get(skills.join(" "))?.score ?? 0;
      if (other.name !== name && score >= OVERLAP && score > known) pairs.set(skills.join(" "), { skills, score });
    }
  }
  return [...pairs.values()].sort((a, b) => b.score - a.score);
}
