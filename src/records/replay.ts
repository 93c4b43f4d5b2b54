import { atTemperature, breakTie, poolAsPlanned, sameAnswer } from "../pool/mean.js";
import type { Scored } from "../stats/levels.js";
import { type GradedAnswer, poolingOf } from "./run.js";

/** The softmax temperatures that the CAPE paper tries. */
export const TEMPERATURES = [0.25, 0.5, 1, 2.5, 5, 10, 20, 50];

interface Replay {
  /** Which of the variants to pool, as for `slice`. */
  from?: number;
  to?: number;
  softmaxTemperature?: number;
}

/** What a saved outcome would have been with other variants or another temperature. It needs no call. */
export function replay(
  outcome: GradedAnswer,
  { from, to, softmaxTemperature }: Replay,
): Scored & { ambiguity: number } {
  const { variants = [], rightAnswers = [] } = outcome;
  const kept = variants.slice(from, to);
  const readings = kept.map(({ reading }) =>
    softmaxTemperature === undefined ? reading : atTemperature(reading, softmaxTemperature),
  );
  // Only a whole round of rotations is sharpened. Fewer would have their bias toward a letter sharpened too.
  const pooling = { ...poolingOf(outcome), ...(kept.length < variants.length && { sharpen: undefined }) };
  const { answer, confidence, ambiguity } = poolAsPlanned(readings, pooling);
  const correct = answer !== null && rightAnswers.some((right) => sameAnswer(right, answer));
  return { confidence: breakTie(confidence, kept), ambiguity, correct };
}
