/** A sleep that can be cut short, even just before it begins. */
export class Alarm {
  #rung = false;
  #wake: (() => void) | undefined;

  ring(): void {
    this.#rung = true;
    this.#wake?.();
  }

  async sleep(milliseconds: number): Promise<void> {
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, milliseconds);
      this.#wake = () => {
        clearTimeout(timer);
        setImmediate(resolve);
      };
      if (this.#rung) this.#wake();
    });
    this.#wake = undefined;
    this.#rung = false;
  }
}
