import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isInstructions } from "./folders.js";

const RELATIVE_IMPORT = /\b(?:from|import|require)[\s(]*["'](\.\.?(?:\/[^"'\n]*)?)["']/g;
const MAX_BYTES = 16 * 2 ** 20;

/** Reads skills' sources as text, to learn what has changed or where a name is without running any code. */
export class SourceTexts {
  readonly #files = new Map<string, { text: string; imports: string[] } | undefined>();

  /** The text of a source, then of each file that it reaches through relative imports. */
  of(source: string): string[] {
    const texts: string[] = [];
    const reached = new Set([source]);
    for (const path of reached) {
      const file = this.#read(path);
      if (file) texts.push(file.text);
      for (const specifier of file?.imports ?? []) {
        const found = spellingsOf(join(dirname(path), specifier)).find((each) => this.#read(each));
        if (found) reached.add(found);
      }
    }
    return texts;
  }

  #read(path: string): { text: string; imports: string[] } | undefined {
    if (!this.#files.has(path)) {
      // Git may check a file out with either line ending.
      const text = readRegularFile(path)?.replaceAll("\r\n", "\n");
      const matches = text && !isInstructions(path) ? [...text.matchAll(RELATIVE_IMPORT)] : [];
      this.#files.set(path, text === undefined ? undefined : { text, imports: matches.map((match) => `${match[1]}`) });
    }
    return this.#files.get(path);
  }
}

function spellingsOf(path: string): string[] {
  return [
    path.replace(/\.([cm]?)js$/, ".$1ts"),
    ...["", ".ts", ".js", ".json", "/index.ts", "/index.js"].map((end) => path + end),
  ];
}

function readRegularFile(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_BYTES ? readFileSync(path, "utf8") : undefined;
  } catch {
    // Loading the skill will say what is wrong.
    return undefined;
  }
}
