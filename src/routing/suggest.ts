import { type Candidate, type RoutingEntry, type Shortlister, textOf } from "./shortlister.js";
import { type Term, tellingTerms, termsOf } from "./terms.js";

const CONSIDERED = 3;
/** The share of a request's telling words that a skill must have, unless the request has one of its triggers. */
const LEAST_COVERAGE = 0.4;
const ALTERNATIVES = /[,;、，；]|或者?|\bor\b/;
/** From a refusal to the end of its clause. */
const REFUSED =
  /(?:\b(?:don['’]?t(?! forget| know)|do not(?! forget| know)|no need (?:to|for)|instead of|rather than|never mind)\b|不要|不用|不必|无需|不需要|(?<=^|[\P{sc=Han}先请就也都你])别(?![人的忘]))(?:(?![,;!?，。；！？\n]|\.\s|\b(?:but|just)\b).)*/giu;

/**
 * The skill that a request's words alone point to, for when there is no model. Its score is the share
 * of the request's telling words that the skill has.
 */
export function suggest(
  shortlister: Shortlister,
  entries: ReadonlyMap<string, RoutingEntry>,
  request: string,
): Candidate | undefined {
  const wanted = request.replace(REFUSED, " ");
  const terms = tellingTerms(wanted);
  const asked = new Set(termsOf(wanted));
  for (const { name } of shortlister.shortlist(wanted, CONSIDERED)) {
    const entry = entries.get(name) as RoutingEntry;
    const { triggers = [], notFor = [] } = entry;
    const own = new Set(termsOf(textOf(entry)));
    const boundaries = notFor.flatMap((phrase) => phrase.split(ALTERNATIVES)).map(tellingTerms);
    if (boundaries.some((boundary) => crosses(asked, boundary, own))) continue;
    // One word in common says little, however short the request.
    const score = shareIn(own, terms, 1);
    const triggered = [name, ...triggers].some((trigger) => shareIn(asked, tellingTerms(trigger)) === 1);
    if (triggered || score >= LEAST_COVERAGE) return { name, score };
  }
  return undefined;
}

/** Whether a request has most of a `notFor` phrase, and half of the words that set the phrase apart from its skill. */
function crosses(asked: ReadonlySet<string>, boundary: readonly Term[], own: ReadonlySet<string>): boolean {
  const apart = boundary.filter(({ key }) => !own.has(key));
  return shareIn(asked, boundary) > 0.5 && shareIn(asked, apart) >= 0.5;
}

/** The share of `terms`, by weight, that is among `keys`. */
function shareIn(keys: ReadonlySet<string>, terms: readonly Term[], doubt = 0): number {
  const weightOf = (some: readonly Term[]): number => some.reduce((sum, term) => sum + term.weight, 0);
  return weightOf(terms.filter(({ key }) => keys.has(key))) / (weightOf(terms) + doubt || 1);
}
