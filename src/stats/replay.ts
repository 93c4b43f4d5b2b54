import { atTemperature, pool, sameAnswer } from "../core/pool.js";
import type { Answer } from "../core/question.js";
import type { Reading } from "../core/result.js";
import type { Outcome } from "../core/run.js";
import type { Scored } from "./levels.js";

export interface Replay {
  /** Which of the variants to pool, as for `slice`. */
  from?: number;
  to?: number;
  softmaxTemperature?: number;
  /** The answer was the user's, so it stays. */
  given?: boolean;
}

/** What a saved outcome would have been with other variants or another temperature. It needs no call. */
export function replay(
  { variants = [], rightAnswers = [], answer: saved }: Outcome,
  options: Replay,
): Scored & { ambiguity: number } {
  const { from, to, softmaxTemperature, given } = options;
  const readings = variants
    .slice(from, to)
    .map(
      ({ reading }): Reading =>
        softmaxTemperature === undefined ? reading : atTemperature(reading, softmaxTemperature),
    );
  const { answer, confidence, ambiguity } = pool(readings, given ? (saved as Answer) : undefined);
  return { confidence, ambiguity, correct: answer !== null && rightAnswers.some((right) => sameAnswer(right, answer)) };
}
