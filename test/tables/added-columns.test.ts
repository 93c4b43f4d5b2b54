import { join } from "node:path";
import readWorkbook from "read-excel-file/node";
import { expect, test } from "vitest";
import { resultFormat } from "../../src/tables/result-lines.js";
import { openTable } from "../../src/tables/table.js";
import { writeTable } from "../../src/tables/write-table.js";
import { read, scratch } from "../support/files.js";

const lines = [
  { text: "Tea", price: 2.5 },
  { text: "=1+1", price: 7 },
];
const ROWS = [
  { id: "a", text: "One", howsure_answer: null, "howsure_answer.old": 1, "howsure_answer.total": 3 },
  { id: "b", text: "Two", howsure_answer: { shop: { name: "Lu" }, total: 9.5, lines } },
  { id: "c", text: "Three", howsure_answer: '{"total": 1, "lines": []}' },
];

async function written(format) {
  const path = join(scratch(), `out.${format}`);
  const rows = ROWS.map((values) => ({ values }));
  await writeTable(path, rows, { columns: Object.keys(ROWS[0]), fieldsOf: "howsure_answer" });
  return path;
}

test.each(["csv", "xlsx", "parquet"])(
  "%s has a column for each field, and none of an earlier answer",
  async (format) => {
    const [table, totals] = [await openTable(await written(format), ["text", "id"]), []];
    for await (const { values } of table.rows()) totals.push(String(values["howsure_answer.total"] ?? ""));
    expect(table.columns.slice(3)).toEqual([
      "howsure_answer.shop.name",
      "howsure_answer.total",
      "howsure_answer.lines",
    ]);
    expect(totals).toEqual(["", "9.5", "1"]);
  },
);

test("a workbook has a sheet for line items, with numbers that can be summed", async () => {
  const [main, items] = await readWorkbook(await written("xlsx"));
  expect([main.data[2][4], items.sheet]).toEqual([9.5, "lines"]);
  expect(items.data).toEqual([
    ["howsure_row", "howsure_row_id", "howsure_answer.lines.text", "howsure_answer.lines.price"],
    [3, "b", "Tea", 2.5],
    [3, "b", "=1+1", 7],
  ]);
});

test("JSON Lines has its fields already", async () =>
  expect(read(await written("jsonl"))).toBe(ROWS.map((row) => `${JSON.stringify(row)}\n`).join("")));

test("with a model to escalate to, a column says which one answered", () => {
  const format = resultFormat("out.csv", ["text"], { escalates: true });
  const model = { id: "small", escalate: { id: "large" } };
  const modelOf = (escalated) => format.valuesOf({ values: {} }, { result: { model, escalated } }).howsure_model;
  expect([modelOf(false), modelOf(true), format.columns.includes("howsure_model")]).toEqual(["small", "large", true]);
});
