/**
 * An unordered collection for members that come and go thousands of times a second. A Set would do,
 * but V8 links a Set's discarded tables together, and they keep former members alive until a full
 * collection, which multiplies the heap under load.
 */
export class Roster<Member> implements Iterable<Member> {
  readonly #slots: (Member | undefined)[] = [];
  readonly #free: number[] = [];

  get size(): number {
    return this.#slots.length - this.#free.length;
  }

  /** Gives the function that removes the member again. Call it once. */
  add(member: Member): () => void {
    const slot = this.#free.pop() ?? this.#slots.length;
    this.#slots[slot] = member;
    return () => {
      this.#slots[slot] = undefined;
      this.#free.push(slot);
    };
  }

  [Symbol.iterator](): Iterator<Member> {
    return this.#slots.filter((member) => member !== undefined).values();
  }
}
