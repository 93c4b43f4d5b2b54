import { join } from "node:path";
import { expect, test } from "vitest";
import { certifiedAfterEdits } from "../../bench/edited-samples.js";
import { keepingDrawn, rowsThatCount } from "../../src/records/draw.js";
import { scratch } from "../support/files.js";

const drawn = (id, ...labels) =>
  labels.map((isLabelled, index) => ({
    place: `${id}${index + 1}`,
    draw: { id, place: index + 1 },
    label: isLabelled ? {} : undefined,
  }));
const placesOf = (records) => rowsThatCount(records).records.map(({ place }) => place);

test("each draw counts up to its last label, in any order, and a row that was pasted twice counts once", () => {
  const [a, b] = [drawn("a", 1, 0, 1, 0), drawn("b", 1, 0)];
  expect(placesOf([...a, ...b, a[0]].reverse()).sort()).toEqual(["a1", "a2", "a3", "b1"]);
});

test("rows that were added to a sample are left out", () => {
  const { records, warnings } = rowsThatCount([...drawn("a", 1), { place: "row 9", label: {} }]);
  expect([records.length, warnings[0].message]).toEqual([1, expect.stringContaining("row 9")]);
});

test("no edit of a sample makes a bound of half its true error pass", async () => {
  const shares = await certifiedAfterEdits(0.1, 2, join(scratch(), "sample.jsonl"), 400);
  expect(shares.filter(({ certified }) => certified > 0)).toEqual([]);
  expect(shares.filter(({ refused }) => refused > 0).map(({ edit }) => edit)).toEqual([
    "wrong rows deleted",
    "only wrong rows labelled",
  ]);
});

test("the places of a draw close up over the rows that are left out, and stay open where a row is missing", () => {
  const rows = [5, 1, 2, 3, 6].map((place) => ({ isKept: place !== 2, draw: { id: "a", place } }));
  const others = [{ isKept: true, draw: { id: "b", place: 3 } }, { isKept: true }];
  const kept = keepingDrawn([...rows, ...others], ({ isKept }) => isKept);
  expect(kept.map(({ draw }) => draw?.place)).toEqual([4, 1, 2, 5, 3, undefined]);
});
