import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import readWorkbook from "read-excel-file/node";
import { expect, test } from "vitest";
import { read, scratch, write } from "../../support/files.js";
import { cli } from "../../support/programs.js";
import { serve } from "../../support/serve-for-test.js";
import { completion } from "../../support/server.js";

const RECEIPT = { total: 9.5, lines: [{ price: 2.5 }, { price: 7 }] };
const lines = { type: "array", items: { type: "object", properties: { price: { type: "number" } } } };
const SCHEMA = { type: "object", properties: { total: { type: "number" }, lines } };

test("a private file of two text columns gives a private workbook with its fields, and a sample without them", async () => {
  const server = await serve(() => completion(JSON.stringify(RECEIPT)));
  const [input, folder] = [write("in.csv", "shop,body\nLu,Tea 2.5 and cake 7 make 9.5\n"), scratch()];
  const [scored, sample] = [join(folder, "out.xlsx"), join(folder, "sample.csv")];
  chmodSync(input, 0o600);
  const flags = ["--model", "m", "--base-url", server.url, "--schema", write("schema.json", JSON.stringify(SCHEMA))];
  const columns = ["--question-column", "shop", "--question-column", "body"];
  const { status, stderr } = await cli(["score", input, ...flags, ...columns, "-o", scored]);
  expect(status, stderr).toBe(0);
  expect(JSON.stringify(server.requests[0])).toContain("shop: Lu\\n\\nbody: Tea");
  const [{ data }, items] = await readWorkbook(scored);
  expect(data[1][data[0].indexOf("howsure_answer.total")]).toBe(9.5);
  expect(items.data.slice(1)).toEqual([
    [2, 2.5],
    [2, 7],
  ]);
  await cli(["sample", scored, "-n", "1", "-o", sample]);
  expect(read(sample)).toMatch(/^shop,body,howsure_answer,howsure_confidence,/);
  expect([scored, sample].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
});
