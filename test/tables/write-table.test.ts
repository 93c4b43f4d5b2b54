import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parquetMetadata } from "hyparquet";
import readWorkbook from "read-excel-file/node";
import { describe, expect, test } from "vitest";
import writeXlsx from "write-excel-file/node";
import { openTable } from "../../src/tables/table.js";
import { openTableWriter, writeTable } from "../../src/tables/write-table.js";
import { cellOf } from "../../src/util/json.js";
import { fixture, read, scratch, write } from "../support/files.js";

const FORMATS = ["csv", "tsv", "jsonl", "xlsx", "parquet"];

async function load(path) {
  const table = await openTable(path, ["question"]);
  const rows = [];
  for await (const row of table.rows()) rows.push(row);
  return { table, rows, texts: rows.map(({ values }) => table.columns.map((column) => cellOf(values[column]))) };
}

/** Copies a table as `score` does, with one more column. */
async function copy(source, format) {
  const [{ table, rows }, path] = [await load(source), join(scratch(), `out.${format}`)];
  const scored = rows.map((row) => ({ ...row, values: { ...row.values, howsure_confidence: 0.5 } }));
  await writeTable(path, scored, { columns: [...new Set([...table.columns, "howsure_confidence"])], from: table });
  return path;
}

describe.each(FORMATS)("%s", (format) => {
  test("every type of a Parquet file reads back the same", async () => {
    const { texts } = await load(fixture("types.parquet"));
    expect((await load(await copy(fixture("types.parquet"), format))).texts).toEqual(
      texts.map((row) => [...row, "0.5"]),
    );
  });

  test("so does any text", async () => {
    const pieces = [..."=+-@'\",;\t\n<&é😀\u0001\uFFFD ", "007", "1.0", "_x0041_", "true", "2024-03-05"];
    const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 5 });
    const grid = fc.sample(fc.tuple(text, text), { seed: 1, numRuns: 200 });
    const lines = grid.map(([question, note]) => JSON.stringify({ question, note }));
    const once = await copy(write("in.jsonl", lines.join("\n")), format);
    for (const path of [once, await copy(once, "csv")])
      expect((await load(path)).texts).toEqual(grid.map((row) => [...row, "0.5"]));
  });

  test("a stopped run leaves the target alone, and its rows in a file that opens", async () => {
    const path = write(`out.${format}`, "old");
    const writer = await openTableWriter(path, { columns: ["question"] });
    await writer.write({ question: "Who?" });
    expect([(await load(await writer.abandon(true))).texts, read(path)]).toEqual([[["Who?"]], "old"]);
  });
});

test("Parquet's columns keep their types, unless a new value doesn't fit", async () => {
  const typesOf = ({ table }) =>
    parquetMetadata(table.parquet)
      .schema.slice(1)
      .map(({ name, type, converted_type, scale }) => [name, type, converted_type, scale]);
  const before = await load(fixture("types.parquet"));
  const after = await load(await copy(fixture("types.parquet"), "parquet"));
  expect(typesOf(after).slice(0, -1)).toEqual(typesOf(before));
  const [path, values] = [join(scratch(), "out.parquet"), { question: "?", id: "007", day: "soon", flag: "maybe" }];
  await writeTable(path, [{ ...before.rows[0], values }], { columns: Object.keys(values), from: before.table });
  expect((await load(path)).rows[0].values).toEqual(values);
});

test("a sheet's numbers, dates and text stay what they were", async () => {
  const date = new Date("2024-03-05T12:30:07Z");
  const header = ["question", "code", "count", "at", "done"];
  const cells = ["=1+1", "12", 12, date, true];
  const sheet = await writeXlsx([header, cells], { dateFormat: "yyyy-mm-dd hh:mm" }).toBuffer();
  const path = await copy(write("in.xlsx", sheet), "xlsx");
  const [{ data }] = await readWorkbook(path);
  expect(data[1]).toEqual(["=1+1", "12", 12, expect.any(Date), true, 0.5]);
  expect((await load(path)).rows[0].values.at).toBe("2024-03-05T12:30:07.000Z");
});

test("text never becomes a formula, and a CSV file's own cells stay as they were", async () => {
  const guarded = await copy(write("in.xlsx", await writeXlsx([["question"], ["=A1"], ["-5"]]).toBuffer()), "csv");
  for (const path of [guarded, await copy(guarded, "csv")])
    expect(read(path)).toBe("question,howsure_confidence\n'=A1,0.5\n-5,0.5\n");
  expect(read(await copy(write("in.csv", "question\n@ann hi\n"), "csv"))).toContain("\n@ann hi,");
});

test("a CSV file that isn't plain ASCII starts with the mark that Excel needs", async () => {
  const path = await copy(write("in.csv", "question\nplain\ncafé\n"), "csv");
  expect([read(path), readdirSync(join(path, ".."))]).toEqual([
    "\uFEFFquestion,howsure_confidence\nplain,0.5\ncafé,0.5\n",
    ["out.csv"],
  ]);
});

test("a JSON line keeps its spelling", async () => {
  const members = '"id": 12345678901234567890, "n": [1.0, {"a": "},"}], "question":"\\u00e9"';
  expect(read(await copy(write("in.jsonl", `{${members}}\n`), "jsonl"))).toBe(
    `{${members},"howsure_confidence":0.5}\n`,
  );
});

test("what a format can't hold is refused at the start", async () => {
  const { table } = await load(write("in.csv", `question\n${"x".repeat(40_000)}\n`));
  const open = (name) => openTableWriter(join(scratch(), name), { columns: table.columns, from: table });
  await expect(open("out.xlsx")).rejects.toThrow(/32767 characters in a cell, and one of "question"/);
  await expect(open("out.docx")).rejects.toThrow(/Can't write a \.docx file/);
});

test("so are more rows than a sheet has", async () => {
  const from = { rows: () => Array(1_048_576).fill({ values: {} }) };
  await expect(openTableWriter(join(scratch(), "out.xlsx"), { columns: [], from })).rejects.toThrow(/1048575 rows/);
});
