// A conditional logit: each option has some signals, one weight for each signal makes its score, and a softmax its chance.
import { at } from "../util/lists.js";

/** A signal's weight with no examples, and how hard it is held there: the inverse of its prior variance. */
export interface Prior {
  start: number;
  penalty: number;
}

export interface Example {
  /** The signals of one option after another. */
  signals: ArrayLike<number>;
  chosen: number;
  weight: number;
}

const MOST_STEPS = 50;

export function chancesOf(signals: ArrayLike<number>, weights: Float64Array): number[] {
  const scores: number[] = [];
  for (let start = 0; start < signals.length; start += weights.length) {
    let score = 0;
    for (let index = 0; index < weights.length; index++)
      score += (weights[index] as number) * (signals[start + index] as number);
    scores.push(score);
  }
  const highest = scores.reduce((a, b) => Math.max(a, b), -Infinity);
  const odds = scores.map((score) => Math.exp(score - highest));
  const total = odds.reduce((a, b) => a + b);
  return odds.map((one) => one / total);
}

/** The likeliest weights, by Newton's method. */
export function fitChoice(examples: Example[], priors: Prior[]): Float64Array {
  const size = priors.length;
  let weights = Float64Array.from(priors, ({ start }) => start);
  let best = { weights, loss: Infinity };
  for (let step = 0; step < MOST_STEPS; step++) {
    const { loss, slope, curvature } = lossAt(weights, examples, priors);
    if (loss > best.loss + 1e-9) {
      // The step overshot, as it can where the curve is flat.
      weights = weights.map((weight, index) => (weight + (best.weights[index] as number)) / 2);
      continue;
    }
    best = { weights, loss };
    for (let i = 0; i < size; i++)
      for (let j = 0; j < i; j++) curvature[j * size + i] = curvature[i * size + j] as number;
    const move = solve(curvature, slope);
    weights = weights.map((weight, index) => weight - (move[index] as number));
    if (move.every((part) => Math.abs(part) < 1e-4)) return weights;
  }
  return best.weights;
}

/** Of the curvature, only the lower half is filled in. */
function lossAt(weights: Float64Array, examples: Example[], priors: Prior[]) {
  const size = priors.length;
  const [slope, curvature] = [new Float64Array(size), new Float64Array(size * size)];
  const [mean, apart] = [new Float64Array(size), new Float64Array(size)];
  let loss = 0;
  for (const [index, { start, penalty }] of priors.entries()) {
    const moved = (weights[index] as number) - start;
    loss += (penalty * moved ** 2) / 2;
    slope[index] = penalty * moved;
    curvature[index * size + index] = penalty;
  }
  for (const { signals, chosen, weight } of examples) {
    const chances = chancesOf(signals, weights);
    loss -= weight * Math.log(chances[chosen] as number);
    for (let i = 0; i < size; i++) {
      let total = 0;
      for (let option = 0; option < chances.length; option++)
        total += (chances[option] as number) * (signals[option * size + i] as number);
      mean[i] = total;
      slope[i] = (slope[i] as number) + weight * (total - (signals[chosen * size + i] as number));
    }
    for (let option = 0; option < chances.length; option++)
      for (let i = 0; i < size; i++) {
        apart[i] = (signals[option * size + i] as number) - (mean[i] as number);
        const factor = weight * (chances[option] as number) * (apart[i] as number);
        if (factor === 0) continue;
        for (let j = 0; j <= i; j++)
          curvature[i * size + j] = (curvature[i * size + j] as number) + factor * (apart[j] as number);
      }
  }
  return { loss, slope, curvature };
}

/** Solves a symmetric, positive definite system by elimination, which needs no pivots there. It overwrites both. */
function solve(matrix: Float64Array, right: Float64Array): Float64Array {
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
