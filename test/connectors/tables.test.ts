import { truncateSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { openTable, readTable } from "skillwright/connectors";
import { describe, expect, test } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { tempDir, writeFiles } from "../support/project.js";

function fileOf(content, name = "table.csv") {
  const dir = tempDir();
  writeFiles(dir, { [name]: content });
  return join(dir, name);
}

async function grid(content, options = {}, name = undefined) {
  const { header, rows } = await readTable(fileOf(content, name), options);
  return [header, ...rows.map((row) => row.cells)];
}

const CLEAN = [
  ["id", "name", "price"],
  ["007", "Café", "1,5"],
  ["9100000000000000001", "=1+1", "2,5"],
];
const csv = (delimiter = ",", options = {}) => stringify(CLEAN, { delimiter, ...options });

describe("CSV as people save it", () => {
  test.each([
    ["semicolons", csv(";")],
    ["tabs", csv("\t")],
    ["bars", csv("|")],
    ["a sep= line", `sep=;\r\n${csv(";")}`],
    ["a title and remarks", `Prices, by item\nExported 2026-01-05\n\n${csv()}`],
    ["a title padded with separators", `Prices;;\n;;\n${csv(";")}`],
    ["blank rows", csv().replaceAll("\n", "\n\n,,\n")],
    ["CR line ends", csv(",", { record_delimiter: "\r" })],
    ["mixed line ends", csv().replace("\n", "\r\n")],
    ["no last line end", csv().trimEnd()],
    ["spaces after separators", csv(", ", { quoted: true })],
    ["a byte-order mark", `\uFEFF${csv()}`],
    ["UTF-16", Buffer.from(`\uFEFF${csv("\t")}`, "utf16le")],
    ["Windows-1252", Buffer.from(csv(), "latin1")],
  ])("%s", async (_, content) => expect(await grid(content)).toEqual(CLEAN));

  test("the encoding is judged where the ASCII ends, however late", async () => {
    const text = `id,name\n${"1,the plain name\n".repeat(30_000)}2,\x93the café\x94 of the town\n`;
    expect((await grid(Buffer.from(text, "latin1"))).at(-1)).toEqual(["2", "“the café” of the town"]);
  });

  test("a few Chinese words among English are read rightly, or refused", async () => {
    const english = Buffer.from(`id,name\n${"1,fix the order list and add the tests\n".repeat(40)}2,`);
    const withGbk = (hex) => grid(Buffer.concat([english, Buffer.from(hex, "hex")]));
    expect((await withGbk("b5bcb3f6b1a8b1edcaa7b0dc")).at(-1)).toEqual(["2", "导出报表失败"]);
    await expect(withGbk("d5c5ceb0")).rejects.toThrow(/too few words.*Set `encoding`/);
  });

  test("a stray zero byte stays in its cell", async () => {
    expect((await grid("a,b\né,x\0y\n"))[1]).toEqual(["é", "x\0y"]);
  });

  test("a one-column table keeps its commas out of the way", async () => {
    expect(await grid('name\n"a, b"\nc;d\ne\nf\n')).toEqual([["name"], ["a, b"], ["c;d"], ["e"], ["f"]]);
  });

  test("rows may lack their last cells, or end in empty ones", async () => {
    expect(await grid('a,b,c\n1,5" disk,3\n4,y\n5,z,6,,\n')).toEqual([
      ["a", "b", "c"],
      ["1", '5" disk', "3"],
      ["4", "y", ""],
      ["5", "z", "6"],
    ]);
  });

  test("any cells come back exactly, with the line that each row starts on", async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'ab 7,;\t"\n中é', "\r\n") });
    const rows = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 8 });
    const property = fc.asyncProperty(rows, fc.constantFrom(",", ";", "\t"), async (pairs, delimiter) => {
      const body = pairs.map((pair, index) => [`r${index}`, ...pair]);
      const text = stringify([["id", "x", "y"], ...body], { delimiter, quoted_match: /[\r\n]/ });
      const table = await readTable(fileOf(text));
      expect(table.rows.map((row) => row.cells)).toEqual(body);
      for (const { line, cells } of table.rows) expect(text.split("\n")[line - 1]).toMatch(new RegExp(`^${cells[0]}`));
    });
    await fc.assert(property, { seed: 7, numRuns: 150 });
  });

  test("quotes that don't enclose a cell are part of it", async () => {
    expect(await grid('id\ttitle\tn\n1\t"Save" is broken\t2\n2\t"a" and "b"\t3\n3\t"c" \t4\n')).toEqual([
      ["id", "title", "n"],
      ["1", '"Save" is broken', "2"],
      ["2", '"a" and "b"', "3"],
      ["3", "c", "4"],
    ]);
  });

  test("a row reads the same wherever the file's pieces are cut", async () => {
    const tail = '1,"a ""b""\r\nc",d\r\n2,"e" f,g\r3,"h\r",\n';
    for (let before = 0; before <= tail.length; before++) {
      const start = "id,x,y\n0,,".padEnd(2 ** 17 - before - 1, "z");
      expect((await readTable(fileOf(`${start}\n${tail}`))).rows.slice(1)).toEqual([
        { line: 3, cells: ["1", 'a "b"\r\nc', "d"] },
        { line: 5, cells: ["2", '"e" f', "g"] },
        { line: 6, cells: ["3", "h\r", ""] },
      ]);
    }
  });

  test("a cell may hold millions of quotes", async () => {
    expect((await grid(`a,b\n1,"${'a""'.repeat(5e6)}"\n`))[1][1]).toHaveLength(1e7);
  });

  test("a large file comes in batches, whole and in order", async () => {
    const lines = Array.from({ length: 40_000 }, (_, index) => `${index},"第${index}行\n中文"\n`);
    const { batches } = await openTable(fileOf(`n,text\n${lines.join("")}`));
    const sizes = [];
    let next = 0;
    for await (const batch of batches) {
      sizes.push(batch.length);
      for (const { line, cells } of batch) if (cells[1] === `第${next}行\n中文` && line === 2 + next * 2) next++;
    }
    expect(next).toBe(40_000);
    expect(Math.max(...sizes)).toBeLessThan(10_000);
  });
});

describe("refusals name the cause", () => {
  test.each([
    ["extra cells", "a,b,c\n1,2,3\n1,2,3\n1,2,3,4\n", /line 4 has 4 cells/],
    ["every row too wide", "a,b\n1,2,3\n4,5,6\n7,8,9\n", /line 2 has 3 cells/],
    ["merged cells", "team,id,name,day\nweb,1,x,2026-01-05\n2,y,2026-01-06\n", /line 3 .*merged/],
    ["an open quote", 'a,b\n1,2\n3,"x\n4,y\n', /line 3 opens a double quote/],
    ["an open quote before a quoted cell", 'a,b,c\n1,"x,2\n3,"y",4\n', /line 2 opens a double quote/],
    ["an endless row", `a,b\n1,2\n3,"${"x\n".repeat(20_000_000)}`, /line 3 is over the limit of 16 MB/],
    ["a cut-off file", "a,b,c\n1,2,3\n4,5", /line 3 .*cut off/],
    ["an empty file", "\n", /empty/],
    ["a web page", "<html>\n<table></table></html>", /HTML/],
    ["an old workbook", Buffer.from("d0cf11e0a1b11ae1", "hex"), /old \.xls/],
    ["a broken workbook", "PK\x03\x04 nothing", /not a readable xlsx/],
    ["broken JSON", '[\n{"a": 1},\n{"a" 2}]', /line 3, is not valid JSON/],
  ])("%s", (_, content, message) => expect(grid(content)).rejects.toThrow(message));

  test("a wrong or unknown encoding", async () => {
    await expect(grid(Buffer.from(csv(), "latin1"), { encoding: "utf-8" })).rejects.toThrow(/Set `encoding`/);
    await expect(grid(csv(), { encoding: "nonesuch" })).rejects.toThrow(/Set `encoding`/);
  });

  test("a missing file, a folder, and a file over the limit", async () => {
    await expect(readTable(join(tempDir(), "x.csv"))).rejects.toThrow(/no file/);
    await expect(readTable(tempDir())).rejects.toThrow(/not a file/);
    const path = fileOf("a,b\n");
    truncateSync(path, 300 * 2 ** 20);
    await expect(readTable(path)).rejects.toMatchObject({ code: "table_too_large" });
  });
});

describe("JSON", () => {
  const entries = [{ id: 1, state: { name: "Done" }, tags: [{ name: "a" }, { name: "b" }] }, { id: 2 }];
  const [first, second] = entries.map((entry) => JSON.stringify(entry));

  test.each([
    ["a list", JSON.stringify(entries)],
    ["a page", JSON.stringify({ total: 2, issues: entries })],
    ["GraphQL", JSON.stringify({ data: { team: { issues: { edges: entries.map((node) => ({ node })) } } } })],
    ["JSON Lines", `${first}\n${second}\n`],
    ["lists one after another", `[${first}][${second}]`],
    ["pages one after another", `{"issues":[${first}]}\n{"issues":[${second}]}`],
  ])("%s", async (_, text) => {
    expect(await grid(text)).toEqual([
      ["id", "state.name", "tags.name"],
      ["1", "Done", "a, b"],
      ["2", "", ""],
    ]);
  });

  test("a long id keeps its digits", async () => {
    const text = '[{"id": 9100000000000000001, "note": ": 9100000000000000001"}]';
    expect((await grid(text))[1]).toEqual(["9100000000000000001", ": 9100000000000000001"]);
  });
});

test("a workbook gives text, from the sheet that holds the table", async () => {
  const path = join(tempDir(), "book.xlsx");
  const at = (time) => ({ value: new Date(time), format: "yyyy-mm-dd hh:mm" });
  const data = [["Prices"], [], ["id", "n", "at"], ["007", 1.5, at("2026-01-05T09:00Z")], ["8", -3, at("2026-01-06")]];
  await writeWorkbook([
    { sheet: "Cover", data: [["Hello"]] },
    { sheet: "Data", data },
  ]).toFile(path);
  expect(await readTable(path)).toMatchObject({
    sheet: "Data",
    otherSheets: ["Cover"],
    header: ["id", "n", "at"],
    rows: [
      { line: 4, cells: ["007", "1.5", "2026-01-05T09:00:00"] },
      { line: 5, cells: ["8", "-3", "2026-01-06"] },
    ],
  });
  await expect(readTable(path, { sheet: "Other" })).rejects.toThrow(/Cover, Data/);
});
