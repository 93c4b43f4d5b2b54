import { join } from "node:path";
import { expect, test } from "vitest";
import { sample } from "../../src/node.js";
import { copyOf } from "../release/frozen.js";
import { fixture, scratch } from "../support/files.js";
import { edit, readCsv } from "../support/shop.js";

const table = (answerOf = () => "red") =>
  Array.from({ length: 40 }, (_, row) => ({ text: `Row ${row}`, howsure_answer: answerOf(`Row ${row}`) }));
const textsOf = ({ rows }) => rows.map(({ text }) => text);

test("every row is as likely as any other, also where rows are copies", async () => {
  const rows = ["a", "a", "a", "b", "c", "d"].map((text) => ({ text }));
  const drawn = [];
  for (let seed = 0; seed < 150; seed++) drawn.push(...textsOf(await sample(rows, { n: 2, seed })));
  // Each count is within four standard deviations of 150, 50, 50 and 50.
  const counts = ["a", "b", "c", "d"].map((text) => drawn.filter((one) => one === text).length);
  expect(Math.abs(counts[0] - 150)).toBeLessThan(31);
  for (const count of counts.slice(1)) expect(Math.abs(count - 50)).toBeLessThan(23);
});

test("the order of a table makes no difference, and other answers get a fresh draw", async () => {
  const first = textsOf(await sample(table(), { n: 10 }));
  expect(textsOf(await sample(table().reverse(), { n: 10 }))).toEqual(first);
  const mended = table((text) => (text === first[0] ? "blue" : "red"));
  expect(textsOf(await sample(mended, { n: 10 }))).not.toEqual(first);
});

test("a labelled sample grows from a table that was sorted and scored again, unless an answer that it judged has changed", async () => {
  const output = join(scratch(), "sample.csv");
  const first = textsOf(await sample(table(), { n: 20 }));
  await sample(table(), { n: 10, output });
  edit(output, (_, place) => (place < 5 ? { expected: "red", text: `Retyped ${place}` } : {}));
  const changing = (changed) => table((text) => (text === changed ? "blue" : "red")).reverse();
  await expect(sample(changing(first[2]), { n: 20, output })).rejects.toThrow("labels on 1 row");
  const grown = await sample(changing(first[7]), { n: 20, output });
  expect([grown.keptLabels, textsOf(grown).slice(5)]).toEqual([5, first.slice(5)]);
  expect(grown.rows.map(({ expected }) => expected).slice(4, 6)).toEqual(["red", ""]);
  expect(grown.rows[7].howsure_answer).toBe("blue");
});

test.each([
  ["table", "abc4c72/files/labels-csv/scored.csv", "abc4c72/files/labels-csv/sample.csv"],
  ["store", "traffic-v1.sqlite", "traffic-sample-v1.csv"],
])("a sample of a %s from before lots gets its deleted rows back", async (_, from, drawn) => {
  const output = copyOf(fixture(drawn));
  const before = readCsv(output);
  edit(output, (_, place) => (place === 1 || place === before.length - 1 ? null : {}));
  const { keptLabels } = await sample(copyOf(fixture(from)), { n: before.length, output });
  expect([keptLabels, readCsv(output).map(({ id }) => id)]).toEqual([before.length - 2, before.map(({ id }) => id)]);
});
