import { isAscii, isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { SkillError } from "../../core/errors.js";
import { unreadable } from "./table.js";

const CHUNK_BYTES = 2 ** 17;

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
      const sample = await readBytes(path, Math.max(0, first - (first % 2) - 1024), CHUNK_BYTES / 2);
      const wholeLines = sample.length < CHUNK_BYTES / 2 ? sample : sample.subarray(0, sample.lastIndexOf(0x0a));
      // chardet can rank Latin-1 above UTF-8 for English text with an accent or two.
      if (isUtf8(wholeLines) && !isFullOfZeros(sample.toString("latin1"))) return "utf-8";
      return (await import("chardet")).detect(sample)?.toLowerCase() ?? "utf-8";
    }
    offset += chunk.length;
  }
  return "utf-8";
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
    const advice = 'Set `encoding` (such as "utf-8", "gb18030", "shift_jis" or "windows-1252"), or save it as UTF-8.';
    throw unreadable(`${name} cannot be read as ${encoding}. ${advice}`, cause);
  }
}
