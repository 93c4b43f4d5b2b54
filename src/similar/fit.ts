// How well the centres foretell the answers that the rows got. None of this needs a label.
import { at, mean, standardError, sum } from "../util/lists.js";

/** One row against centres that were made without it. */
export interface Trial {
  cosines: Float64Array;
  /** The log of how many other rows got each answer. Knowing that alone is no skill. */
  prior: Float64Array;
  answer: number;
}

/** The sharpness is pulled toward 0 by this, so it stays finite where the centres never miss. */
const PENALTY = 0.002;

function chancesOf({ cosines, prior }: Trial, sharpness: number): Float64Array {
  const logits = cosines.map((cosine, answer) => sharpness * cosine + (prior[answer] as number));
  const highest = logits.reduce((a, b) => Math.max(a, b));
  const weights = logits.map((logit) => Math.exp(logit - highest));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

/** The factor on the cosines, 0 or more, under which a softmax makes the rows' answers likeliest. */
export function fitSharpness(trials: readonly Trial[]): number {
  let [low, high, sharpness] = [0, Infinity, 0];
  for (let step = 0; step < 30; step++) {
    let [slope, curvature] = [-PENALTY * sharpness, PENALTY];
    for (const trial of trials) {
      let [first, second] = [0, 0];
      chancesOf(trial, sharpness).forEach((chance, answer) => {
        first += chance * (trial.cosines[answer] as number);
        second += chance * (trial.cosines[answer] as number) ** 2;
      });
      slope += at(trial.cosines, trial.answer) - first;
      curvature += second - first * first;
    }
    if (slope > 0) low = sharpness;
    else high = sharpness;
    // Newton's step, unless it leaves the range in which the best value is known to lie.
    const next = sharpness + slope / curvature;
    if (high === 0 || Math.abs(next - sharpness) < 1e-3) break;
    sharpness = next > low && next < high ? next : (low + high) / 2;
  }
  return Number(sharpness.toPrecision(4));
}

/** The Brier score of the centres' forecast of a row's answer. */
export function lossOf(trial: Trial, sharpness: number): number {
  return chancesOf(trial, sharpness).reduce(
    (loss, chance, answer) => loss + (chance - +(answer === trial.answer)) ** 2,
    0,
  );
}

/**
 * The share of the doubt about a row's answer that the centres remove (Brier's skill score), less two standard errors, so
 * that luck counts for nothing.
 */
export function skillOf(losses: number[], byFrequency: number[]): number {
  if (!(sum(byFrequency) > 0)) return 0;
  const gains = losses.map((loss, row) => at(byFrequency, row) - loss);
  // One more row that goes as wrong as can be keeps a handful of lucky rows from passing for skill.
  const doubted = [...gains, -2 * mean(byFrequency)];
  return Math.max(0, Number(((mean(doubted) - 2 * standardError(doubted)) / mean(byFrequency)).toFixed(4)));
}
