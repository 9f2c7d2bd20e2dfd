import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import readWorkbook from "read-excel-file/node";
import { DataCleaner } from "skillwright/skills";
import { describe, expect, test } from "vitest";
import writeXlsxFile from "write-excel-file/node";
import { cli, ROOT, tempDir, tempProject } from "../support/project.js";
import { testRuntime } from "../support/runtime.js";

function cleaner() {
  const dir = tempDir();
  const runtime = testRuntime([DataCleaner]);
  const source = join(dir, "data.csv");
  const run = (text, input = {}, ctx = {}) => {
    if (text !== undefined) writeFileSync(source, text);
    return runtime.runSkill("data_cleaner", { input: { source, ...input }, ...ctx });
  };
  return { dir, runtime, source, run };
}

const rowsOf = ({ artifacts }, delimiter = ",") => parse(readFileSync(artifacts.file), { bom: true, delimiter });

/** Cleans one column, beside a key that keeps the rows distinct, and gives its cells. */
async function column(name, cells, input = {}, delimiter = ",") {
  const text = stringify([["id", name], ...cells.map((cell, n) => [`r${n}`, cell])], { delimiter });
  const result = await cleaner().run(text, input);
  return {
    ...result,
    cells: rowsOf(result, delimiter)
      .slice(1)
      .map((row) => row[1]),
  };
}

test("the sample runs from the command line, with no key", async () => {
  const dir = tempProject({ "orders.csv": readFileSync(join(ROOT, "skills/data_cleaner/sample.csv")) });
  const result = JSON.parse((await cli(dir, ["run", "data_cleaner", "--source", "orders.csv", "--json"])).stdout);
  expect(rowsOf(result).slice(1, 6)).toEqual([
    ["007", "9007199254740993001", "2026-03-02", "North", "2", "19.90", "Leave it at the front desk"],
    ["008", "9007199254740993002", "2026-03-02", "South", "3.5", "24.50", ""],
    ["009", "9007199254740993003", "", "North", "5", "19.325", "Fragile, handle with care"],
    ["010", "", "2026-03-04", "North", "1", "12.00", "'=1+1"],
    ["011", "9007199254740993005", "2026-03-05", "North", "3", "-3.00", "Refund for a broken lid"],
  ]);
  expect(result.artifacts).toMatchObject({
    before: { rows: 8, columns: 7, missingCells: 9, duplicateRate: 0.125 },
    after: { rows: 7, missingCells: 4 },
    operations: [
      { operation: "drop_duplicates", rows: 1 },
      { operation: "fill_most_common", column: "region", value: "North", rows: 1 },
      { operation: "fill_median", column: "quantity", rows: 1 },
      { operation: "fill_median", column: "price", rows: 1 },
      { operation: "escape_formulas", rows: 1 },
    ],
  });
});

describe("filling", () => {
  test.each([
    ["amount", ["1,200.50", "900", "", "2,000"], "1200.5", ","],
    ["Betrag", ["1.200,50", "900", "", "2.000"], "1200,5", ";"],
    ["price", ["$5", "-$7", "", "$9"], "$5", ","],
    ["share", ["10%", "20%", "NA", "40%"], "20%", ","],
    ["ratio", ["0.1", "0.2", ""], "0.15", ","],
    ["number of rooms", ["1", "2", "", "9"], "2", ","],
    ["age", ["1", "2", "", ...Array.from({ length: 29 }, (_, n) => String(1 + (n % 15)))], "7", ","],
    ["country", ["NA", "NA", "", "DE"], "NA", ","],
    ["城市", ["上海", "上海", " ", "北京"], "上海", ","],
  ])("%s: %j gets %s", async (name, cells, fill, delimiter) => {
    expect((await column(name, cells, {}, delimiter)).cells).toEqual(cells.with(2, fill));
  });

  test.each([
    ["customerId", ["17", "17", "", "20"]],
    ["zip", ["10115", "10115", "", "80331"]],
    ["订单号", ["5", "5", "", "6"]],
    ["x", ["007", "12", "", "12"]],
    ["x", ["1234567890123456789", "1234567890123456789", "", "1"]],
    ["x", ["AB-1001", "AB-1001", "", "AB-1002"]],
    ["x", ["+49 30 901820", "+49 30 901820", "", "+1 (555) 010-0199"]],
    ["x", ["1", "2", "", "4", "5", "6", "7", "8", "9", "10", "11", "12"]],
    ["x", ["2026-03-02", "2026-03-02", "", "2026-03-04"]],
    ["x", ["2.3.2026", "2.3.2026", "", "4.3.2026"]],
    ["x", ["Mar 2, 2026", "Mar 2, 2026", "", "Mar 4, 2026"]],
    ["birth year", ["1990", "1990", "", "1985"]],
    ["x", ["It broke after two days of use", "It broke after two days of use", "", "Fine."]],
    ["notes", ["ok", "ok", "", "late"]],
  ])("identifiers, dates and text stay as they are: %s %j", async (name, cells) => {
    expect((await column(name, cells)).cells).toEqual(cells);
  });

  test("an ambiguous or mixed column is left, with the reason, until an option settles it", async () => {
    const cells = ["1.234", "900", "", "2.500"];
    expect(await column("x", cells, {}, ";")).toMatchObject({
      cells,
      risks: [{ message: expect.stringContaining("format.decimal") }],
    });
    expect((await column("x", cells, { format: { decimal: "," } }, ";")).cells[2]).toBe("1234");
    expect((await column("x", ["$1", "€2", "", "$3"])).risks[0].message).toContain("different units");
    expect((await column("zip", ["1", "2", "?", "3"], { kinds: { zip: "number" } })).cells[2]).toBe("2");
  });
});

test("a totals row is neither counted nor filled, and a trailing separator adds no column", async () => {
  const result = await cleaner().run("id,size,tier,\na,1,x,\nb,,x,\nc,3,,\nTotal,400,,\n");
  expect(
    rowsOf(result)
      .slice(2)
      .map((row) => row.slice(0, 3).join()),
  ).toEqual(["b,2,x", "c,3,x", "Total,400,"]);
  expect(rowsOf(result)[0]).toEqual(["id", "size", "tier"]);
});

describe("a column that is over 60% missing", () => {
  const text = "id,score,notes,age\na,1,x,1\nb,3,,2\nc,,,\nd,,,\ne,,,\nf,,,3\n";

  test("is asked about, and the answer is followed", async () => {
    const { run, runtime, dir } = cleaner();
    const { runId, question } = await run(text);
    expect(question.text).toMatch(/score \(67% missing\), notes \(83% missing\)\./);
    expect(readdirSync(dir)).toEqual(["data.csv"]);
    await expect(runtime.answer(runId, { score: "keep", notes: "fill" })).rejects.toMatchObject({
      code: "invalid_answer",
    });
    expect(rowsOf(await runtime.answer(runId, { score: "fill", notes: "drop" }))[3]).toEqual(["c", "2", "2"]);
  });

  test("is never filled unasked", async () => {
    expect(rowsOf(await cleaner().run(text, { sparseColumns: "keep" }))[3]).toEqual(["c", "", "", "2"]);
  });

  test("a source that changed while the question waited is refused", async () => {
    const { run, runtime, source } = cleaner();
    const { runId } = await run(text);
    writeFileSync(source, text.replace("a,1", "a,9"));
    expect((await runtime.answer(runId, { score: "keep", notes: "keep" })).error.code).toBe("source_changed");
  });
});

describe("the output", () => {
  test("never replaces a file, and stays inside the allowed folders", async () => {
    const { run, source, dir } = cleaner();
    const text = "a,b\n1,2\n1,2\n";
    const files = [await run(text), await run()].map(({ artifacts }) => basename(artifacts.file));
    expect(files).toEqual(["data.cleaned.csv", "data.cleaned-2.csv"]);
    expect((await run(text, { output: source })).error.code).toBe("output_exists");
    expect((await run(text, { output: join(tempDir(), "x.csv") }, { folders: [dir] })).error.code).toBe(
      "path_not_allowed",
    );
    expect(readFileSync(source, "utf8")).toBe(text);
    expect(readdirSync(dir)).toHaveLength(3);
  });

  test("is attached to a remote caller's run", async () => {
    const { run, runtime, dir } = cleaner();
    const { runId } = await run("a,b\n1,2\n1,2\n", {}, { folders: [dir] });
    expect(Buffer.from(await runtime.readFile(runId, "data.cleaned.csv")).toString()).toBe("a,b\n1,2\n");
  });

  test("S11: text stays text in a spreadsheet, and -3 stays a number", async () => {
    const formulas = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", " =A1", "\t=A1"];
    const result = await column("=HEADER()", [...formulas, "-3", "-1,5", "-"]);
    expect(result.cells).toEqual([...formulas.map((cell) => `'${cell}`), "-3", "-1,5", "-"]);
    expect(rowsOf(result)[0][1]).toBe("'=HEADER()");
  });

  test("a workbook gives a workbook, with its types", async () => {
    const { run, dir } = cleaner();
    const day = new Date("2026-03-02T00:00:00Z");
    const row = (...cells) => [...cells, { type: Date, value: day, format: "dd/mm/yyyy" }];
    const source = join(dir, "data.xlsx");
    await writeXlsxFile([
      ["code", "size", "say", "when"],
      row("007", 1, "=1+1"),
      row("007", 1, "=1+1"),
      row("008", null, "b"),
      row("009", 4, "c"),
    ]).toFile(source);
    const [{ data }] = await readWorkbook((await run(undefined, { source })).artifacts.file);
    expect(data.slice(1)).toEqual([
      ["007", 1, "=1+1", day],
      ["008", 2.5, "b", day],
      ["009", 4, "c", day],
    ]);
  });
});

test("for any table, the first of equal rows is kept, gaps get the exact median, and nothing else changes", async () => {
  const { run } = cleaner();
  const row = fc.tuple(
    fc.constantFrom("a", "a,", 'b"', "é\n"),
    fc.option(
      fc.integer({ min: -900, max: 900 }).map((n) => String(n * 2)),
      { nil: "", freq: 8 },
    ),
  );
  const property = fc.asyncProperty(fc.array(row, { minLength: 20, maxLength: 2500, size: "max" }), async (rows) => {
    const distinct = [...new Set(rows.map((cells) => JSON.stringify(cells)))].map((text) => JSON.parse(text));
    const numbers = distinct.flatMap(([, cell]) => (cell === "" ? [] : Number(cell))).sort((a, b) => a - b);
    const median = String((numbers[(numbers.length - 1) >> 1] + numbers[numbers.length >> 1]) / 2);
    const result = await run(stringify([["notes", "size"], ...rows]));
    expect(rowsOf(result).slice(1)).toEqual(distinct.map(([text, cell]) => [text, cell || median]));
  });
  await fc.assert(property, { seed: 3, numRuns: 15 });
});
