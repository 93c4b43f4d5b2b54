import { expect, test } from "vitest";
import { forecaster } from "../../src/cli/show-outcome.js";

test("what a target will take is said once it is known, and again when that proves far off", () => {
  const review = { state: { steps: [], labels: new Map() }, progress: { target: { name: "error" } } };
  const said = [];
  const sayExpected = forecaster(review, (sentence) => said.push(sentence));
  sayExpected();
  for (const rows of [2542, 2000, 982, 1033]) {
    const outlook = [
      ["an error of 5%", rows],
      ["an error of 10%", rows / 2],
    ];
    review.state.steps.push({ target: "error", outlook });
    sayExpected(0.002);
  }
  expect(said).toEqual([
    "From the labels so far, an error of 5% takes about 2,500 rows ($5.10) in all; an error of 10% about 1,300 rows ($2.50).",
    "From the labels so far, an error of 5% takes about 980 rows ($2.00) in all; an error of 10% about 490 rows ($0.98).",
  ]);
});
