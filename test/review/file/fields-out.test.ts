import { chmodSync, statSync } from "node:fs";
import readWorkbook from "read-excel-file/node";
import { expect, test } from "vitest";
import { write } from "../../support/files.js";
import { openReview } from "../support.js";

test("a finished workbook has the final answer's fields and line items, and is as private as its input", async () => {
  const input = write("in.csv", 'text,2024,answer\nTea,1,"{""total"": 3, ""lines"": [{""price"": 3}]}"\n');
  chmodSync(input, 0o600);
  const review = await openReview(input, { maxError: 0, output: "out.xlsx" });
  await review.label(() => ({ total: 4, lines: [{ price: 4 }] }));
  const [{ data }, items] = await readWorkbook(review.output);
  expect(data[0].slice(0, 3)).toEqual(["text", "2024", "answer"]);
  expect(data[1][data[0].indexOf("howsure_final_answer.total")]).toBe(4);
  expect(items.data).toEqual([
    ["howsure_row", "howsure_final_answer.lines.price"],
    [2, 4],
  ]);
  expect(statSync(review.output).mode & 0o777).toBe(0o600);
});
