import { hash } from "node:crypto";

const WORDS = 3;

/** Remembers rows by 96 bits of their SHA-256, in 12-byte slots: a Set of the rows would outgrow the file. */
export class SeenRows {
  #slots = new Int32Array(WORDS * 1024);
  #count = 0;

  /** Whether the row is new. */
  add(cells: readonly string[]): boolean {
    const digest = hash("sha256", JSON.stringify(cells), "binary");
    const byte = (at: number): number => digest.charCodeAt(at);
    const word = (at: number): number => byte(at) | (byte(at + 1) << 8) | (byte(at + 2) << 16) | (byte(at + 3) << 24);
    // Zero marks an empty slot.
    if (!this.#insert(word(0), word(4), word(8) || 1)) return false;
    if (++this.#count > (0.75 * this.#slots.length) / WORDS) this.#grow();
    return true;
  }

  #insert(first: number, second: number, third: number): boolean {
    const slots = this.#slots;
    for (let at = (first & (slots.length / WORDS - 1)) * WORDS; ; at = (at + WORDS) % slots.length) {
      if (slots[at] === first && slots[at + 1] === second && slots[at + 2] === third) return false;
      if (slots[at + 2] !== 0) continue;
      slots[at] = first;
      slots[at + 1] = second;
      slots[at + 2] = third;
      return true;
    }
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(old.length * 2);
    for (let at = 0; at < old.length; at += WORDS) {
      if (old[at + 2] !== 0) this.#insert(old[at] as number, old[at + 1] as number, old[at + 2] as number);
    }
  }
}
