import { z } from "zod";
import { type Tool, tool } from "../core/agent.js";
import { literally } from "../core/pattern.js";
import type { Journal } from "./journal.js";

const MOST_CHARACTERS_SHOWN = 20_000;
const MOST_CHARACTERS_KEPT = 10_000_000;
const MOST_MATCHES = 50;
// Leaves room for the line that says how to read on.
const FOOTER_CHARACTERS = 200;

/** Keeps long tool output out of the context, in files that the agent reads in parts. */
export class Outputs {
  readonly #journal: Journal;
  readonly #longest: number;
  #open: { name: string; text: string } | undefined;

  constructor(journal: Journal, contextTokens: number) {
    this.#journal = journal;
    this.#longest = Math.max(Math.min(MOST_CHARACTERS_SHOWN, Math.floor(contextTokens / 2)), 5 * FOOTER_CHARACTERS);
  }

  /** `text` itself, or its two ends and the name of the file that has it all. */
  async shorten(name: string, text: string): Promise<string> {
    if (text.length <= this.#longest) return text;
    await this.#journal.writeFile(name, text.slice(0, MOST_CHARACTERS_KEPT));
    const kept = text.length > MOST_CHARACTERS_KEPT ? `The first ${MOST_CHARACTERS_KEPT} are` : "It is";
    const end = Math.floor(this.#longest / 10);
    const notice = `[The output has ${text.length} characters. ${kept} saved as ${name}: use read_output for the rest.]`;
    return `${text.slice(0, end)}\n${notice}\n${text.slice(-end)}`;
  }

  readonly tool: Tool = tool({
    name: "read_output",
    description: "Reads part of a long tool output that was saved, or finds a text in it.",
    input: z.object({
      name: z.string().describe("Such as output-3-1"),
      offset: z.int().min(0).default(0).describe("The character to start at"),
      find: z.string().max(200).optional().describe("Gives only the places that hold this text, in any letter case"),
    }),
    run: async ({ name, offset, find }) => {
      const text = await this.#read(name);
      const size = this.#longest - FOOTER_CHARACTERS;
      if (find) return placesOf(find, text, offset, size);
      const rest = text.length - offset - size;
      const footer = rest > 0 ? `${rest} more characters: read on with offset ${offset + size}` : "The end";
      return `${text.slice(offset, offset + size)}\n[${footer}.]`;
    },
  });

  async #read(name: string): Promise<string> {
    if (this.#open?.name !== name) {
      const text = await this.#journal.readFile(name);
      if (text === undefined) throw new Error(`No output is saved as "${name}".`);
      this.#open = { name, text };
    }
    return this.#open.text;
  }
}

function placesOf(wanted: string, text: string, offset: number, size: number): string {
  const pattern = new RegExp(literally(wanted), "gi");
  pattern.lastIndex = offset;
  let found = "";
  let count = 0;
  for (const { index, 0: match } of text.matchAll(pattern)) {
    const before = text.slice(Math.max(0, index - 100), index).replace(/^.*\n/s, "");
    const after = text.slice(index, index + match.length + 200).replace(/\n.*$/s, "");
    const line = `at ${index}: ${before}${after}\n`;
    if (++count > MOST_MATCHES || found.length + line.length > size) return `${found}[More from offset ${index}.]`;
    found += line;
  }
  return found || "It is not there.";
}
