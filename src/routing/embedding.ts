import { SkillError } from "../core/errors.js";
import { type Candidate, type RoutingEntry, textOf } from "./shortlister.js";
import type { Embedder } from "./types.js";

const BATCH = 96;
const MAX_TEXT = 4000;
// The usual constant of reciprocal rank fusion.
const RANK_OFFSET = 60;

/** Ranks skills by their vectors, which are made on the first request and kept. */
export class Embeddings {
  readonly #embed: Embedder;
  readonly #entries: readonly RoutingEntry[];
  #vectors: Promise<Float32Array[]> | undefined;

  constructor(embed: Embedder, entries: readonly RoutingEntry[]) {
    this.#embed = embed;
    this.#entries = entries;
  }

  async rank(request: string, k: number): Promise<Candidate[]> {
    this.#vectors ??= this.#embedAll(this.#entries.map(textOf), "skill").catch((error) => {
      // An embedder that is away now may be back for the next request.
      this.#vectors = undefined;
      throw error;
    });
    const [vectors, [wanted]] = await Promise.all([this.#vectors, this.#embedAll([request], "request")]);
    return this.#entries
      .map(({ name }, index) => ({ name, score: dot(vectors[index] as Float32Array, wanted as Float32Array) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, k);
  }

  async #embedAll(texts: string[], kind: "skill" | "request"): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    for (let start = 0; start < texts.length; start += BATCH) {
      const batch = texts.slice(start, start + BATCH).map((text) => text.slice(0, MAX_TEXT));
      const made = await this.#embed(batch, kind);
      if (made?.length !== batch.length) refuse(`gave ${made?.length} vectors for ${batch.length} texts`);
      vectors.push(...made.map(unit));
    }
    return vectors;
  }
}

/** Merges rankings by place, since their scores have no common scale. First in all of them scores 1. */
export function fuse(rankings: readonly Candidate[][]): Candidate[] {
  const scores = new Map<string, number>();
  for (const ranking of rankings) {
    for (const [place, { name }] of ranking.entries()) {
      scores.set(name, (scores.get(name) ?? 0) + RANK_OFFSET / (RANK_OFFSET + place) / rankings.length);
    }
  }
  return [...scores].map(([name, score]) => ({ name, score })).sort((a, b) => b.score - a.score);
}

function unit(values: ArrayLike<number>): Float32Array {
  const vector = Float32Array.from(values);
  const length = Math.sqrt(dot(vector, vector));
  if (!Number.isFinite(length)) refuse("gave a vector that is not all numbers");
  return vector.map((value) => value / (length || 1));
}

function dot(a: Float32Array, b: Float32Array): number {
  if (a.length !== b.length) refuse(`gave vectors of ${a.length} and of ${b.length} numbers`);
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] as number) * (b[index] as number);
  return sum;
}

function refuse(problem: string): never {
  throw new SkillError("invalid_embedder", `The embedder ${problem}.`);
}
