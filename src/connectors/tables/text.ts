import { isAscii, isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import { SkillError } from "../../core/errors.js";
import { unreadable } from "./table.js";

const CHUNK_BYTES = 2 ** 16;
const LATIN = /^(iso-8859-[129]|windows-125[02478])$/i;
const SET_ENCODING = 'Set `encoding` (such as "utf-8", "gb18030", "shift_jis" or "windows-1252"), or save it as UTF-8.';

export interface TextFile {
  path: string;
  name: string;
  encoding: string;
}

export const readBytes = (path: string, start: number, count: number): Promise<Buffer> =>
  buffer(createReadStream(path, { start, end: start + count - 1 }));

/** True of UTF-16 read as bytes, and of what is not text. A stray zero in a cell is neither. */
export const isFullOfZeros = (text: string): boolean => text.split("\0").length > text.length / 20 + 2;

/** Judges by the part where the file stops being plain ASCII, since what comes before fits any encoding. */
export async function detectEncoding(path: string): Promise<string> {
  let offset = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    if (!isAscii(chunk) || (offset === 0 && isFullOfZeros(chunk.toString("latin1")))) {
      const first =
        offset +
        Math.max(
          0,
          chunk.findIndex((byte) => byte > 0x7f),
        );
      const sample = await readBytes(path, Math.max(0, first - (first % 2) - 1024), CHUNK_BYTES);
      const wholeLines = sample.length < CHUNK_BYTES ? sample : sample.subarray(0, sample.lastIndexOf(0x0a));
      // chardet can rank Latin-1 above UTF-8 for English text with an accent or two.
      if (isUtf8(wholeLines) && !isFullOfZeros(sample.toString("latin1"))) return "utf-8";
      return guessEncoding(sample, basename(path));
    }
    offset += chunk.length;
  }
  return "utf-8";
}

async function guessEncoding(sample: Buffer, name: string): Promise<string> {
  const { analyse, detect } = await import("chardet");
  const guess = detect(sample)?.toLowerCase() ?? "utf-8";
  // English outvotes a few words in another script. No Latin word has four accents in a row, so those words decide.
  const words = sample.toString("latin1").match(/[\x80-\xff]{4,}/g);
  if (!words || !LATIN.test(guess)) return guess;
  const [best, next] = analyse(Buffer.from(`${words.join(" ")} `.repeat(Math.ceil(50 / words.length)), "latin1"));
  if (best && best.confidence >= 80 && best.confidence > (next?.confidence ?? 0) && !LATIN.test(best.name))
    return best.name.toLowerCase();
  throw unreadable(`${name} is not UTF-8, and has too few words outside English to tell its encoding. ${SET_ENCODING}`);
}

export async function* readText({ path, name, encoding }: TextFile, signal?: AbortSignal): AsyncGenerator<string> {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
      signal?.throwIfAborted();
      yield decoder.decode(chunk, { stream: true });
    }
    yield decoder.decode();
  } catch (cause) {
    if (cause instanceof SkillError || !String((cause as { code?: string }).code).startsWith("ERR_ENCODING"))
      throw cause;
    throw unreadable(`${name} cannot be read as ${encoding}. ${SET_ENCODING}`, cause);
  }
}
