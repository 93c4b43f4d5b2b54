import { expect, test } from "vitest";
import { chancesOf, fitChoice } from "../../src/stats/choice.js";

test("with one signal for each option but the first, the chances are the shares of the examples", () => {
  const signals = [0, 0, 1, 0, 0, 1];
  const examples = [1, 3, 6].map((weight, chosen) => ({ signals, chosen, weight }));
  // A start that is far off makes the first steps overshoot.
  const weights = fitChoice(examples, [
    { start: 8, penalty: 1e-6 },
    { start: -8, penalty: 1e-6 },
  ]);
  expect(chancesOf(signals, weights)).toEqual([0.1, 0.3, 0.6].map((share) => expect.closeTo(share, 4)));
  expect([...fitChoice([], [{ start: 2, penalty: 1 }])]).toEqual([2]);
});

/** A logistic regression, whose last weight is its intercept. */
function fitLogistic(inputs, outcomes, priors) {
  const examples = inputs.map((own, row) => ({
    signals: [...own.map(() => 0), 0, ...own, 1],
    chosen: outcomes[row],
    weight: 1,
  }));
  return [
    ...fitChoice(
      examples,
      [...priors, [0, 0.05]].map(([start, penalty]) => ({ start, penalty })),
    ),
  ];
}

test("it finds the optimum that SciPy's minimiser does", () => {
  const inputs = [0, 1, 2, 3, -1, 0.5, 4, -2].map((x, row) => [x, 1 - (row % 2)]);
  const weights = fitLogistic(
    inputs,
    [0, 1, 1, 1, 0, 0, 1, 1],
    [
      [1, 2],
      [0, 0.5],
    ],
  );
  expect(weights).toEqual([0.76706, -0.72879, 0.37981].map((value) => expect.closeTo(value, 4)));
});

test("it stays finite where the outcomes are all alike, or can be told apart perfectly", () => {
  const inputs = [-40, -9, 9, 40].map((x) => [x]);
  expect(fitLogistic(inputs, [1, 1, 1, 1], [[0, 1]])[1]).toBeLessThan(4.6);
  const [weight, intercept] = fitLogistic(inputs, [0, 0, 1, 1], [[0, 1]]);
  expect([intercept + 9 * weight > 2.2, weight < 1]).toEqual([true, true]);
});
