import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { messageOf } from "../../core/errors.js";
import { parseJson, tableFromJson } from "./json.js";
import {
  type Row,
  requireSize,
  TABLE_LIMITS,
  type Table,
  type TableOptions,
  type TableStream,
  unreadable,
} from "./table.js";
import { detectEncoding, isFullOfZeros, readBytes, readText, type TextFile } from "./text.js";

const START_LENGTH = 2 ** 17;
const SAVE_AGAIN = "Save it as CSV or xlsx.";

/** Opens a CSV, TSV, xlsx or JSON file, going by its content. CSV and TSV are streamed, in little memory. */
export async function openTable(path: string, options: TableOptions = {}): Promise<TableStream> {
  const name = basename(path);
  const refuse = (cause: NodeJS.ErrnoException): never => {
    throw unreadable(
      cause.code === "ENOENT" ? `There is no file ${path}.` : `${name} cannot be read: ${messageOf(cause)}`,
    );
  };
  const stats = await stat(path).catch(refuse);
  if (!stats.isFile()) throw unreadable(`${path} is not a file.`);
  requireSize(name, stats.size, Math.min(options.maxBytes ?? Infinity, TABLE_LIMITS.streamedBytes));

  const signature = (await readBytes(path, 0, 4).catch(refuse)).toString("hex");
  if (signature === "d0cf11e0") throw unreadable(`${name} is an old .xls workbook, or has a password. ${SAVE_AGAIN}`);
  if (/^(1f8b|25504446|89504e47)/.test(signature)) throw unreadable(`${name} is not a table. ${SAVE_AGAIN}`);
  if (signature === "504b0304") {
    requireSize(name, stats.size, TABLE_LIMITS.heldBytes);
    return (await import("./workbook.js")).openWorkbook(path, name, options);
  }

  const file = { path, name, encoding: options.encoding ?? (await detectEncoding(path)) };
  const start = await textUpTo(file, START_LENGTH, options.signal);
  if (start.trim() === "") throw unreadable(`${name} is empty. Export it again.`);
  if (isFullOfZeros(start))
    throw unreadable(`${name} is not text in ${file.encoding}. Set \`encoding\`. ${SAVE_AGAIN}`);
  if (/^\s*<[!?a-z][^>]*>\s*</i.test(start)) throw unreadable(`${name} is HTML or XML, not a table. ${SAVE_AGAIN}`);
  if (/^\s*(\{\s*["}]|\[\s*[[\]{])/.test(start) || /\.(json|jsonl|ndjson)$/i.test(name)) {
    requireSize(name, stats.size, TABLE_LIMITS.heldBytes);
    const value = parseJson(name, await textUpTo(file, Infinity, options.signal));
    return { ...tableFromJson(value, name), encoding: file.encoding };
  }
  return (await import("./delimited.js")).openDelimited(file, start, options);
}

/** Reads a whole table into memory. */
export async function readTable(path: string, options: TableOptions = {}): Promise<Table> {
  const maxBytes = Math.min(options.maxBytes ?? Infinity, TABLE_LIMITS.heldBytes);
  const { batches, ...head } = await openTable(path, { ...options, maxBytes });
  const all: Row[][] = [];
  for await (const batch of batches) all.push(batch);
  return { ...head, rows: all.flat() };
}

async function textUpTo(file: TextFile, length: number, signal?: AbortSignal): Promise<string> {
  let text = "";
  for await (const piece of readText(file, signal)) {
    text += piece;
    if (text.length >= length) break;
  }
  return text;
}
