import { expect, test } from "vitest";
import { fitLogistic, sigmoid } from "../../src/stats/logistic.js";

test("it finds the optimum that SciPy's minimiser does", () => {
  const inputs = [0, 1, 2, 3, -1, 0.5, 4, -2].map((x, row) => [x, 1 - (row % 2)]);
  const outcomes = [0, 1, 1, 1, 0, 0, 1, 1].map(Boolean);
  const { weights, intercept } = fitLogistic(inputs, outcomes, { penalty: [2, 0.5], start: [1, 0] });
  expect([...weights, intercept]).toEqual([0.76706, -0.72879, 0.37981].map((value) => expect.closeTo(value, 4)));
});

test("it stays finite where the outcomes are all alike, or can be told apart perfectly", () => {
  const inputs = [-40, -9, 9, 40].map((x) => [x]);
  expect(sigmoid(fitLogistic(inputs, [true, true, true, true]).intercept)).toBeLessThan(0.99);
  const apart = fitLogistic(inputs, [false, false, true, true]);
  expect(sigmoid(apart.intercept + 9 * apart.weights[0])).toBeGreaterThan(0.9);
  expect(apart.weights[0]).toBeLessThan(1);
});

test("with no rows, the weights are their starts", () => {
  expect(fitLogistic([], [], { start: [2, -1] })).toEqual({ weights: [2, -1], intercept: 0 });
});
