import type { RoutingEntry } from "./shortlister.js";
import { weightedTerms } from "./terms.js";

/** BM25's k1: how long more mentions of a term keep adding to it. */
const SATURATION = 1.5;
const WEIGHTS = { name: 3, trigger: 2, example: 0.6, fillerInProse: 0.1 };
/** BM25's b: how far a longer text's terms are marked down. */
const LENGTH_PENALTY = { prose: 0.4, examples: 0.75 };

/** For each term, the skills that have it, with a BM25F score from 0 to 1 for each. */
export interface Postings {
  ids: Map<string, number>;
  /** Term `id` has the places from `starts[id]` up to `starts[id + 1]` in `skills` and `scores`. */
  starts: Uint32Array;
  skills: Uint32Array;
  scores: Float32Array;
}

/** A skill's terms, with how often each is in its prose and in its examples. */
interface Counts {
  terms: number[];
  prose: number[];
  examples: number[];
  proseLength: number;
  examplesLength: number;
}

export function buildPostings(entries: readonly RoutingEntry[]): Postings {
  const ids = new Map<string, number>();
  const counted = entries.map((entry) => countTerms(entry, ids));
  const starts = new Uint32Array(ids.size + 1);
  for (const { terms } of counted) for (const id of terms) (starts[id + 1] as number)++;
  for (let id = 0; id < ids.size; id++) (starts[id + 1] as number) += starts[id] as number;

  const skills = new Uint32Array(starts[ids.size] as number);
  const scores = new Float32Array(skills.length);
  const next = starts.slice();
  const proseScale = lengthScale(
    counted.map((each) => each.proseLength),
    LENGTH_PENALTY.prose,
  );
  const examplesScale = lengthScale(
    counted.map((each) => each.examplesLength),
    LENGTH_PENALTY.examples,
  );
  for (const [skill, { terms, prose, examples, proseLength, examplesLength }] of counted.entries()) {
    const [ofProse, ofExamples] = [proseScale(proseLength), examplesScale(examplesLength)];
    for (let at = 0; at < terms.length; at++) {
      const place = (next[terms[at] as number] as number)++;
      skills[place] = skill;
      scores[place] = (prose[at] as number) * ofProse + (examples[at] as number) * ofExamples;
    }
  }
  for (let id = 0; id < ids.size; id++) countsToScores(scores.subarray(starts[id], starts[id + 1]), entries.length);
  return { ids, starts, skills, scores };
}

function countTerms(entry: RoutingEntry, ids: Map<string, number>): Counts {
  const counts: Counts = { terms: [], prose: [], examples: [], proseLength: 0, examplesLength: 0 };
  const places = new Map<number, number>();
  const add = (text: string, field: "prose" | "examples", weight: number): void => {
    let length = 0;
    for (const term of weightedTerms(text)) {
      const id = ids.get(term.key) ?? ids.set(term.key, ids.size).size - 1;
      let place = places.get(id);
      if (place === undefined) {
        place = counts.terms.push(id) - 1;
        places.set(id, place);
        counts.prose.push(0);
        counts.examples.push(0);
      }
      // "Can you" says how an example asks, but in a description it is chance.
      (counts[field][place] as number) += field === "prose" && term.filler ? weight * WEIGHTS.fillerInProse : weight;
      if (term.kind !== "part") length += weight * term.weight;
    }
    counts[`${field}Length`] += length;
  };
  add(entry.name, "prose", WEIGHTS.name);
  add(entry.description ?? "", "prose", 1);
  add(entry.category ?? "", "prose", 1);
  for (const trigger of entry.triggers ?? []) add(trigger, "prose", WEIGHTS.trigger);
  for (const example of entry.examples ?? []) add(example, "examples", WEIGHTS.example);
  return counts;
}

/** The mean is over the skills that have the field, so that one isn't marked down for being alone in having examples. */
function lengthScale(lengths: number[], penalty: number): (length: number) => number {
  const present = lengths.filter((length) => length > 0);
  const mean = present.reduce((sum, length) => sum + length, 0) / present.length || 1;
  return (length) => 1 / (1 - penalty + (penalty * length) / mean);
}

/** A term's rarity goes by the entropy of its counts, so a few stray mentions don't cheapen one skill's key word. */
function countsToScores(counts: Float32Array, skills: number): void {
  let total = 0;
  let weightedLogs = 0;
  for (const count of counts) {
    total += count;
    weightedLogs += count * Math.log(count);
  }
  const spread = total / Math.exp(weightedLogs / total);
  const rarity = (among: number): number => Math.log((skills + 1) / (among + 0.5));
  const weight = rarity(spread) / rarity(1);
  for (let at = 0; at < counts.length; at++) {
    const count = counts[at] as number;
    counts[at] = (weight * count) / (count + SATURATION);
  }
}
