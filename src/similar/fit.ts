// How well the centres foretell the answers that the rows got. None of this needs a label.
import { chancesOf, fitChoice } from "../stats/choice.js";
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

const signalsOf = ({ cosines, prior }: Trial) =>
  Float64Array.from({ length: 2 * cosines.length }, (_, place) => (place % 2 ? prior : cosines)[place >> 1] as number);

/** The factor on the cosines, 0 or more, under which a softmax makes the rows' answers likeliest. */
export function fitSharpness(trials: readonly Trial[]): number {
  const examples = trials.map((trial) => ({ signals: signalsOf(trial), chosen: trial.answer, weight: 1 }));
  // The prior is taken as it is.
  const [sharpness = 0] = fitChoice(examples, [
    { start: 0, penalty: PENALTY },
    { start: 1, penalty: 1e12 },
  ]);
  return Number(Math.max(0, sharpness).toPrecision(4));
}

/** The Brier score of the centres' forecast of a row's answer. */
export function lossOf(trial: Trial, sharpness: number): number {
  return chancesOf(signalsOf(trial), Float64Array.of(sharpness, 1)).reduce(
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
