import type { Api } from "./api.js";
import { type Assignee, isKnownAs } from "./source.js";

export interface Account extends Assignee {
  id: string;
}

/** Searches match loosely and names repeat, so only one exact match will do. */
export function accountOf(api: Api, person: string, candidates: readonly Account[]): Account {
  const [account, another] = candidates.filter((candidate) => isKnownAs(candidate, person));
  if (account && !another) return account;
  const problem = account ? "More than one person" : "Nobody who can be assigned";
  throw api.error("refused", `${problem} is known as "${person}". Use their account's id or user name.`);
}
