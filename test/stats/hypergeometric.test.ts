import { expect, test } from "vitest";
import { chanceOfAtMost, fewestMarked, mostMarked } from "../../src/stats/hypergeometric.js";

const urn = { total: 1000, drawn: 120 };

test("the chances are SciPy's, also in a large file", () => {
  expect(chanceOfAtMost(3, 80, urn)).toBeCloseTo(0.008057692922333668, 10);
  expect(chanceOfAtMost(400, 5401, { total: 90_000, drawn: 8000 })).toBeCloseTo(2.937222324144387e-5, 10);
});

test("the limits are SciPy's, and are what is certain where all rows or none were drawn", () => {
  const limits = (seen, from) => [fewestMarked, mostMarked].map((limit) => limit(seen, from, 0.025));
  expect(limits(7, urn)).toEqual([26, 112]);
  expect(limits(7, { total: 20, drawn: 20 })).toEqual([7, 7]);
  expect(limits(0, { total: 20, drawn: 0 })).toEqual([0, 20]);
});
