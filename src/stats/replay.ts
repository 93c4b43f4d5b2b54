import { atTemperature, confidenceOf, pool, sameAnswer } from "../core/pool.js";
import type { Answer } from "../core/question.js";
import type { Reading } from "../core/result.js";
import type { Outcome } from "../core/run.js";
import type { Scored } from "./levels.js";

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
  { variants = [], rightAnswers = [], answer: saved, given, asPublished }: Outcome,
  { from, to, softmaxTemperature }: Replay,
): Scored & { ambiguity: number } {
  const readings = variants
    .slice(from, to)
    .map(
      ({ reading }): Reading =>
        softmaxTemperature === undefined ? reading : atTemperature(reading, softmaxTemperature),
    );
  const pooled = pool(readings, given ? (saved as Answer) : undefined);
  const { answer, ambiguity } = pooled;
  const confidence = confidenceOf(pooled, asPublished);
  return { confidence, ambiguity, correct: answer !== null && rightAnswers.some((right) => sameAnswer(right, answer)) };
}
