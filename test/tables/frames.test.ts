import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { openQuestions } from "../../src/files/items.js";
import { openTable } from "../../src/tables/table.js";
import { writeTable } from "../../src/tables/write-table.js";
import { ROOT, read, scratch } from "../support/files.js";
import { hasPandas, start } from "../support/programs.js";

describe.skipIf(!hasPandas())("tables from pandas, polars, DuckDB and openpyxl", () => {
  const folder = scratch();
  async function python(step) {
    const { status, stdout, stderr } = await start("python3", [join(ROOT, "test/tables/frames.py"), step, folder]).done;
    expect(status, stderr).toBe(0);
    return stdout;
  }
  async function load(name, options) {
    const [table, rows] = [await openTable(join(folder, name), ["text"], options), []];
    for await (const row of table.rows()) rows.push(row);
    return { table, rows, cells: (column) => rows.map(({ values }) => values[column]) };
  }
  beforeAll(() => python("make"));

  test("those libraries read the same from a copy, of all rows or of a few", async () => {
    for (const name of readdirSync(folder)) {
      const { table, rows } = await load(name);
      const scored = rows.map((row) => ({ ...row, values: { ...row.values, howsure_confidence: 0.5 } }));
      const options = { columns: [...table.columns, "howsure_confidence"], from: table };
      await writeTable(join(folder, `whole-${name}`), scored, options);
      await writeTable(join(folder, `drawn-${name}`), [scored[3], scored[0], scored[2]], options);
    }
    expect(Number(await python("check"))).toBe(26);
  });

  test("DuckDB's own types are read", async () => {
    const { rows, cells } = await load("duckdb.parquet");
    expect(rows[0].values).toMatchObject({
      span: "P1M2DT3.5S",
      due: "infinity",
      extra: { n: "12345678901234567890", x: 1 },
      visits: { "2024-03-05": 1, "1999-01-01": null },
    });
    expect(cells("until")).toEqual(["infinity", "-infinity", "2024-03-05T12:00:00.000", null]);
  });

  // The second counts its days from 1904, and starts with a sheet that is a chart.
  test.each(["book.xlsx", "mac.xlsx"])("the cells of %s are read as they are shown", async (name) => {
    const notices = [];
    const { table, rows, cells } = await load(name, { onNotice: (text) => notices.push(text) });
    expect(["text", "context", "opened", "took", "day"].map(cells)).toEqual([
      ["one 😡", "two 𠮷", "three", "four"],
      ["Shared", "Shared", "Shared", " Its own\n"],
      ["09:30:00", "00:00:01", "", ""],
      ["26:15:00", "1441:00:00", "", ""],
      ["2024-03-05", "2024-03-05T12:30:00.000Z", "", ""],
    ]);
    expect(notices).toEqual([expect.stringMatching(/formulas without results in "sum"/)]);
    const path = join(scratch(), "out.csv");
    await writeTable(path, rows.slice(0, 1), { columns: ["ticket", "zip"], from: table });
    expect(read(path)).toBe("ticket,howsure_link.ticket,zip\nopen,https://example.org/?a=1&b=2#top,501\n");
  });

  test("a question that needs a formula with no result is not asked", async () => {
    const table = await openQuestions(join(folder, "book.xlsx"), { contextColumn: "sum" });
    expect(table.itemOf([...table.rows()][0]).message).toBe('Its "sum" is a formula with no result.');
  });
});
