import { at } from "../util/lists.js";

export interface Logistic {
  weights: number[];
  intercept: number;
}

export interface LogisticOptions {
  /** How hard each weight is pulled toward its start: the inverse of its prior variance. By default, 1. */
  penalty?: number | readonly number[];
  /** What each weight is with no data. By default, 0. */
  start?: readonly number[];
}

/** The intercept is held only enough to stay finite where all the outcomes are alike. */
const INTERCEPT_PENALTY = 0.05;
const MOST_STEPS = 50;

export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));

/** The log-odds. The whole range is first shrunk by `margin`, so 0 and 1 stay finite and no two shares become equal. */
export function logit(share: number, margin = 1e-4): number {
  const inside = margin + share * (1 - 2 * margin);
  return Math.log(inside / (1 - inside));
}

/** Logistic regression with a squared penalty, by Newton's method. Inputs that are 0 cost next to nothing. */
export function fitLogistic(
  inputs: readonly ArrayLike<number>[],
  outcomes: readonly boolean[],
  { penalty = 1, start = [] }: LogisticOptions = {},
): Logistic {
  const last = inputs[0]?.length ?? start.length;
  const size = last + 1;
  const pullOf = (index: number) => (typeof penalty === "number" ? penalty : at(penalty, index));
  const pulls = Float64Array.from({ length: size }, (_, index) => (index < last ? pullOf(index) : INTERCEPT_PENALTY));
  const origin = Float64Array.from({ length: size }, (_, index) => start[index] ?? 0);
  const rows = inputs.map((row) => [...[...Array.from(row), 1].entries()].filter(([, value]) => value !== 0));
  const weights = origin.slice();
  for (let step = 0; step < MOST_STEPS; step++) {
    const gradient = weights.map((weight, index) => at(pulls, index) * (weight - at(origin, index)));
    const curvature = new Float64Array(size * size);
    for (const [index, pull] of pulls.entries()) curvature[index * size + index] = pull;
    for (const [row, entries] of rows.entries()) {
      const chance = sigmoid(entries.reduce((total, [index, value]) => total + at(weights, index) * value, 0));
      for (const [i, x] of entries) {
        gradient[i] = at(gradient, i) + (chance - Number(outcomes[row])) * x;
        for (const [j, y] of entries)
          curvature[i * size + j] = at(curvature, i * size + j) + chance * (1 - chance) * x * y;
      }
    }
    const move = solve(curvature, gradient);
    const longest = Math.max(...move.map(Math.abs));
    // A long step can overshoot where the curve is flat, and shorter ones later on can't swing for ever.
    const damping = Math.max(1, longest * (1 + step / 10));
    for (const [index, part] of move.entries()) weights[index] = at(weights, index) - part / damping;
    if (longest < 1e-7) break;
  }
  return { weights: [...weights.subarray(0, last)], intercept: at(weights, last) };
}

/** Solves a symmetric, positive definite system by elimination, which needs no pivots there. It overwrites both. */
export function solve(matrix: Float64Array, right: Float64Array): Float64Array {
  const size = right.length;
  for (let pivot = 0; pivot < size; pivot++)
    for (let row = pivot + 1; row < size; row++) {
      const factor = at(matrix, row * size + pivot) / at(matrix, pivot * size + pivot);
      if (factor === 0) continue;
      for (let column = pivot; column < size; column++)
        matrix[row * size + column] = at(matrix, row * size + column) - factor * at(matrix, pivot * size + column);
      right[row] = at(right, row) - factor * at(right, pivot);
    }
  for (let row = size - 1; row >= 0; row--) {
    let rest = at(right, row);
    for (let column = row + 1; column < size; column++) rest -= at(matrix, row * size + column) * at(right, column);
    right[row] = rest / at(matrix, row * size + row);
  }
  return right;
}
