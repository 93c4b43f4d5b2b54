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
export function testBound(wrong: number, rows: number, { maxError, certainty }: Required<ErrorBound>): BoundVerdict {
  const wealth = (rates: number[]) =>
    mean(
      rates.map((rate) =>
        Math.exp(wrong * Math.log(rate / maxError) + (rows - wrong) * Math.log((1 - rate) / (1 - maxError))),
      ),
    );
  const enough = 1 / (1 - certainty);
  if (wealth(ABOVE.map((times) => (times * maxError) / (1 + (times - 1) * maxError))) >= enough) return "broken";
  return wealth(BELOW.map((times) => times * maxError)) >= enough ? "holds" : "undecided";
}

/** Repeats are real weight but no fresh evidence, so the bound holds only if it does both with them and without. */
export function testBothWays(accepted: { correct: boolean; isRepeat?: boolean }[], bound: Required<ErrorBound>) {
  return worstVerdict(
    [accepted, accepted.filter(({ isRepeat }) => !isRepeat)].map((rows) =>
      testBound(rows.filter(({ correct }) => !correct).length, rows.length, bound),
    ),
  );
}

export function worstVerdict(verdicts: BoundVerdict[]): BoundVerdict {
  return (["broken", "undecided"] as const).find((one) => verdicts.includes(one)) ?? "holds";
}

export function verdictText(verdict: BoundVerdict, { maxError, certainty }: Required<ErrorBound>): string {
  const bound = `The bound of ${percent(maxError, 3)}`;
  if (verdict === "undecided") return `${bound} is undecided: these rows neither confirm nor refute it.`;
  return `${bound} ${verdict === "holds" ? "holds" : "is broken"}, with ${percent(certainty, 2)} certainty.`;
}
