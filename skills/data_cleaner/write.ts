import { closeSync, createWriteStream, existsSync, openSync } from "node:fs";
import { mkdir, readFile, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, extname, join, parse } from "node:path";
import { pipeline } from "node:stream/promises";
import { stringify } from "csv-stringify/sync";
import { SkillError, type StepContext } from "skillwright";
import { isTotalsRow } from "skillwright/connectors";
import { isMissing } from "./column.js";
import type { Treatment } from "./fills.js";
import { isNumber } from "./numbers.js";
import type { Profile } from "./profile.js";
import type { Input } from "./schemas.js";
import { keptRows, type Source } from "./source.js";

const MOST_ATTACHED_BYTES = 32 * 2 ** 20;
const FORMULA = /^(?:[\t\r]|\s*[-=+@＝＋－＠])/;
// A sign with only a phone number's or a dash's characters after it can call nothing.
const HARMLESS = /^ *(?:\+\d[\d .()-]*|-+) *$/;

type Context = Pick<StepContext, "resolvePath" | "once" | "run" | "attach"> & { input: Input };

export interface Written {
  file: string;
  /** How many rows had a cell that a spreadsheet would have taken for a formula. */
  escaped: number;
}

export function requireFreeTarget({ input, resolvePath }: Context): void {
  if (input.output !== undefined && existsSync(resolvePath(input.output))) throw targetExists(input.output);
}

const targetExists = (path: string): SkillError =>
  new SkillError("output_exists", `${path} exists, and the cleaner writes over nothing. Give \`output\` a new name.`);

export async function writeCleaned(
  step: Context,
  source: Source,
  profile: Profile,
  treatments: Treatment[],
): Promise<Written> {
  const { dir, name } = parse(source.path);
  const extension = profile.format === "xlsx" ? ".xlsx" : profile.separator === "\t" ? ".tsv" : ".csv";
  const nameFor = (copy: number): string =>
    step.resolvePath(step.input.output ?? join(dir, `${name}.cleaned${copy > 1 ? `-${copy}` : ""}${extension}`));
  const folder = dirname(nameFor(1));
  const type = extname(nameFor(1)).toLowerCase();
  const kept = profile.columns.flatMap((column, at) =>
    treatments[at]?.drop ? [] : [{ column, at, fill: treatments[at]?.fill }],
  );

  async function* cleanedRows(): AsyncGenerator<string[][]> {
    yield [kept.map(({ column }) => column.name)];
    for await (const batch of keptRows(source, profile)) {
      yield batch.map((cells) =>
        kept.map(({ column, at, fill }) =>
          fill !== undefined && isMissing(cells[at] ?? "", column) && !isTotalsRow(cells) ? fill : (cells[at] ?? ""),
        ),
      );
    }
  }

  // The file gets its name only once it is whole.
  const partial = join(folder, `.${step.run.id}.partial`);
  await mkdir(folder, { recursive: true });
  try {
    const columns = kept.map(({ column }) => column);
    const separator = type === ".tsv" ? "\t" : (profile.separator ?? ",");
    const escaped =
      type === ".xlsx"
        ? await (await import("./workbook.js")).writeWorkbook(partial, cleanedRows(), columns, profile)
        : await writeDelimited(partial, cleanedRows(), separator, profile.ascii);
    const file = await step.once("file name", () => reserve(nameFor, step.input.output));
    await rename(partial, file);
    // A remote caller can't open a path on this machine.
    if (step.run.confined && (await stat(file)).size <= MOST_ATTACHED_BYTES)
      await step.attach(basename(file), await readFile(file));
    return { file, escaped };
  } finally {
    await rm(partial, { force: true });
  }
}

function reserve(nameFor: (copy: number) => string, stated: string | undefined): string {
  for (let copy = 1; ; copy++) {
    try {
      closeSync(openSync(nameFor(copy), "wx"));
      return nameFor(copy);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
      if (stated !== undefined) throw targetExists(stated);
    }
  }
}

const isFormula = (cell: string): boolean =>
  FORMULA.test(cell) && !HARMLESS.test(cell) && !isNumber(cell, ".") && !isNumber(cell, ",");

async function writeDelimited(
  path: string,
  rows: AsyncIterable<string[][]>,
  delimiter: string,
  ascii: boolean,
): Promise<number> {
  let escaped = 0;
  const defuse = (cells: string[]): string[] => {
    if (!cells.some(isFormula)) return cells;
    escaped++;
    return cells.map((cell) => (isFormula(cell) ? `'${cell}` : cell));
  };
  // Quotes keep a cell whole in a spreadsheet that splits on another separator or on a lone CR.
  const options = { delimiter, quoted_match: /\r|[,;\t]\s*[-=+@]/ };
  async function* text(): AsyncGenerator<string> {
    // Without the mark, Excel reads UTF-8 as the system's code page.
    if (!ascii) yield "\uFEFF";
    for await (const batch of rows) yield stringify(batch.map(defuse), options);
  }
  await pipeline(text(), createWriteStream(path, { flush: true }));
  return escaped;
}
