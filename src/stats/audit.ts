import { percent } from "../util/format.js";
import { mean } from "../util/lists.js";
import type { ErrorBound } from "./guarantee.js";
export type BoundVerdict = "holds" | "broken" | "undecided";

/** The true error rates that the test bets on, as multiples of the bound. Above it they multiply its odds, which keeps them below 1. */
const ABOVE = [1.25, 1.5, 2, 3, 6];
const BELOW = [0.8, 0.6, 0.4, 0.2, 0.02];

/**
 * Tests a bound on the error rate, in a way that stays valid however often it is repeated as rows are added.
 * Each side bets a stake of 1 on the rows. If its claim is false, the chance that its wealth ever reaches 1 / risk is at
 * most that risk (Ville's inequality). The wealth depends only on the counts, so the order of the rows doesn't matter.
 */
export function testBound(wrong: number, rows: number, bound: Required<ErrorBound>): BoundVerdict {
  const enough = 1 / (1 - bound.certainty);
  if (wealthAbove(wrong, rows, bound.maxError) >= enough) return "broken";
  const rates = BELOW.map((times) => times * bound.maxError);
  return wealth(wrong, rows, bound.maxError, rates) >= enough ? "holds" : "undecided";
}

function wealth(wrong: number, rows: number, maxError: number, rates: number[]): number {
  const after = (rate: number) =>
    Math.exp(wrong * Math.log(rate / maxError) + (rows - wrong) * Math.log((1 - rate) / (1 - maxError)));
  return mean(rates.map(after));
}

function wealthAbove(wrong: number, rows: number, maxError: number): number {
  const rates = ABOVE.map((times) => (times * maxError) / (1 + (times - 1) * maxError));
  return wealth(wrong, rows, maxError, rates);
}

/**
 * The same for rows in the order of time, where months of good ones must not hide a change. The stake is split over
 * many starting points, a few expected errors apart, and the parts add up to 1, so the risk stays what it was.
 */
export function testInTime(isWrong: boolean[], bound: Required<ErrorBound>): BoundVerdict {
  const step = Math.ceil(5 / bound.maxError);
  let [wrong, total] = [0, 0];
  for (let row = isWrong.length - 1; row >= 0; row--) {
    wrong += +(isWrong[row] as boolean);
    const start = row / step;
    if (Number.isInteger(start))
      total += (2 / ((start + 2) * (start + 3))) * wealthAbove(wrong, isWrong.length - row, bound.maxError);
  }
  if (total >= 1 / (1 - bound.certainty)) return "broken";
  return testBound(wrong, isWrong.length, bound) === "holds" ? "holds" : "undecided";
}

/** Repeats are real weight but no fresh evidence, so the bound holds only if it does both with them and without. */
export function testBothWays(
  accepted: { correct: boolean; isRepeat?: boolean }[],
  bound: Required<ErrorBound>,
  inTime = false,
) {
  const verdicts = [accepted, accepted.filter(({ isRepeat }) => !isRepeat)].map((rows) => {
    const isWrong = rows.map(({ correct }) => !correct);
    return inTime ? testInTime(isWrong, bound) : testBound(isWrong.filter(Boolean).length, rows.length, bound);
  });
  return worstVerdict(verdicts);
}

export function worstVerdict(verdicts: BoundVerdict[]): BoundVerdict {
  return (["broken", "undecided"] as const).find((one) => verdicts.includes(one)) ?? "holds";
}

export function verdictText(verdict: BoundVerdict, { maxError, certainty }: Required<ErrorBound>): string {
  const bound = `The bound of ${percent(maxError, 3)}`;
  if (verdict === "undecided") return `${bound} is undecided: these rows neither confirm nor refute it.`;
  return `${bound} ${verdict === "holds" ? "holds" : "is broken"}, with ${percent(certainty, 2)} certainty.`;
}
