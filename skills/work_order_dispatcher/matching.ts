/** The people, by index, who can take an order. Orders with the same needs share one list. */
export type Candidates = readonly number[];

/**
 * Gives each order a person or none. `orders` come most pressing first, and `room` is each person's
 * spare capacity. As many orders as possible are placed, and none at the cost of a more pressing one.
 */
export function match(orders: readonly Candidates[], room: readonly number[]): (number | undefined)[] {
  const trial = new Matching(room);
  const chosen = [...orders.entries()].filter(([order, candidates]) => trial.place(order, candidates));
  // Placing the same orders again, those with the fewest candidates first, keeps specialists for their own work.
  const final = new Matching(room);
  for (const [order, candidates] of chosen.sort(([, a], [, b]) => a.length - b.length)) final.place(order, candidates);
  return orders.map((_, order) => final.personOf.get(order));
}

class Matching {
  readonly personOf = new Map<number, number>();
  readonly #room: number[];
  /** Each person's new orders, by their candidates. */
  readonly #taken: Map<Candidates, number[]>[];
  /** Lists whose people are full however orders are moved. More orders can't change that. */
  readonly #hopeless = new Set<Candidates>();

  constructor(room: readonly number[]) {
    this.#room = [...room];
    this.#taken = room.map(() => new Map());
  }

  /** Searches breadth first for somebody with room, through orders that could be passed on to make some. */
  place(order: number, candidates: Candidates): boolean {
    if (this.#hopeless.has(candidates)) return false;
    const reached = new Map<Candidates, { holder: number; for: Candidates } | undefined>([[candidates, undefined]]);
    const asked = new Set<number>();
    for (const list of reached.keys()) {
      let person = this.#roomiest(list);
      if (person === undefined) {
        for (const holder of list) {
          if (asked.size === asked.add(holder).size) continue;
          for (const held of this.#taken[holder]?.keys() ?? []) {
            if (!reached.has(held) && !this.#hopeless.has(held)) reached.set(held, { holder, for: list });
          }
        }
        continue;
      }
      this.#room[person] = (this.#room[person] as number) - 1;
      let moved = list;
      for (let link = reached.get(moved); link; link = reached.get(moved)) {
        this.#give(person, this.#takeFrom(link.holder, moved), moved);
        person = link.holder;
        moved = link.for;
      }
      this.#give(person, order, candidates);
      return true;
    }
    for (const list of reached.keys()) this.#hopeless.add(list);
    return false;
  }

  #roomiest(candidates: Candidates): number | undefined {
    let best: number | undefined;
    let most = 0;
    for (const person of candidates) {
      const room = this.#room[person] as number;
      if (room <= most) continue;
      best = person;
      most = room;
    }
    return best;
  }

  #give(person: number, order: number, candidates: Candidates): void {
    const taken = this.#taken[person] as Map<Candidates, number[]>;
    if (!taken.get(candidates)?.push(order)) taken.set(candidates, [order]);
    this.personOf.set(order, person);
  }

  #takeFrom(person: number, candidates: Candidates): number {
    const taken = this.#taken[person] as Map<Candidates, number[]>;
    const orders = taken.get(candidates) as number[];
    if (orders.length === 1) taken.delete(candidates);
    return orders.pop() as number;
  }
}
