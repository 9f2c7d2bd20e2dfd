/** Where an agent keeps what it has done. Given the same journal again, it repeats no finished call. */
export interface Journal {
  /** Gives what is recorded under `key`. Failing that, it does `work` and records the result, which is JSON. */
  once<T>(key: string, work: () => Promise<T>): Promise<T>;
  writeFile(name: string, text: string): Promise<void>;
  readFile(name: string): Promise<string | undefined>;
}

/** For an agent that needn't outlive its call. */
export function unrecorded(): Journal {
  const files = new Map<string, string>();
  return {
    once: (_key, work) => work(),
    writeFile: async (name, text) => void files.set(name, text),
    readFile: async (name) => files.get(name),
  };
}
