import { expect, test } from "vitest";
import { openTable } from "../../src/tables/table.js";
import { fixture } from "../support/files.js";

test("no value that pyarrow wrote is rounded or garbled", async () => {
  const rows = [];
  for await (const { values } of (await openTable(fixture("types.parquet"), [])).rows()) rows.push(values);
  expect(rows[0]).toEqual({
    question: "It leans red by 0.8",
    code: "007",
    id: "9007199254740993",
    big: "18446744073709551615",
    bytes: "data:application/octet-stream;base64,/wD+",
    price: "12345678901234567890.123456789",
    day: "2024-03-05",
    at: "2024-03-05T12:34:56.789123456Z",
    local: "2024-03-05T12:30:00.000",
    time: "12:34:56.789123",
    ratio: 0.1,
    flag: true,
    tags: ["a", null],
    nested: { sum: 0.1, days: ["2020-01-01"] },
    map: { k: 1 },
  });
  expect(rows[1]).toMatchObject({
    id: 2,
    bytes: "text",
    price: -1.5,
    day: "1899-01-01",
    at: "1969-12-31T23:59:59.999999999Z",
    ratio: "Infinity",
    nested: null,
  });
});
