import { inputError } from "../core/errors.js";
import type { Guarantee } from "../profiles/format.js";
import { at } from "../util/lists.js";
import { type CascadeRow, cascadeCoverage } from "./cascade.js";
import type { RiskPoint } from "./metrics.js";

export interface ErrorBound {
  /** The most that may be wrong among the accepted answers. */
  maxError: number;
  /** The probability, over the draw of the labelled rows, that the bound holds. By default, 0.9. */
  certainty?: number;
}

const DEFAULT_CERTAINTY = 0.9;
/** Thresholds are tested at every 2% of the rows. Finer steps give more chances to stop at a run of bad luck. */
const STEP = 0.02;
/** The first test's share of the risk. It is just enough for that test to pass with one error. */
const FIRST_SHARE = 0.6;
const MOST_ROWS_SUGGESTED = 1_000_000;

/** P(X <= k) for X ~ Binomial(n, p), summed in logs so that large n doesn't underflow. */
export function binomialTail(k: number, n: number, p: number): number {
  let logTerm = n * Math.log1p(-p);
  let tail = Math.exp(logTerm);
  for (let i = 0; i < k; i++) {
    logTerm += Math.log(((n - i) * p) / ((i + 1) * (1 - p)));
    tail += Math.exp(logTerm);
  }
  return Math.min(1, tail);
}

/** The fewest accepted rows that can certify the bound, when none of them is wrong. */
export function fewestRows({ maxError, certainty = DEFAULT_CERTAINTY }: ErrorBound): number {
  if (!(maxError > 0 && maxError < 1))
    throw inputError("The error rate must be above 0 and below 1, as in 5% or 0.05.");
  if (!(certainty >= 0.5 && certainty < 1)) throw inputError("The certainty must be at least 50% and below 100%.");
  return Math.ceil(Math.log(1 - certainty) / Math.log1p(-maxError));
}

/** Roughly how many accepted rows certify the bound, when their error is half of it. */
function rowsAtHalfTheError(bound: ErrorBound): number {
  const { maxError, certainty = DEFAULT_CERTAINTY } = bound;
  for (let wrong = 1; ; wrong++) {
    const rows = Math.ceil((2 * wrong) / maxError);
    if (rows > fewestRows(bound) && binomialTail(wrong, rows, maxError) <= FIRST_SHARE * (1 - certainty)) return rows;
  }
}

/** How many accepted rows a bound takes at the least, and at an error of half the bound. */
export function labelsNeeded(bound: ErrorBound) {
  return { maxError: bound.maxError, fewestRows: fewestRows(bound), likelyRows: rowsAtHalfTheError(bound) };
}

/**
 * Where testing may begin, as a number of accepted rows, and each start's share of the risk. One start alone would
 * let two early errors end it, however many rows follow.
 */
function starts(rows: number, fewest: number): { accepted: number; share: number }[] {
  const first = Math.min(2 * fewest, rows);
  const later: number[] = [];
  for (let accepted = first * 3; accepted <= rows * 0.75; accepted *= 3) later.push(accepted);
  const rest = later.map((accepted) => ({ accepted, share: (1 - FIRST_SHARE) / later.length }));
  return [{ accepted: first, share: later.length > 0 ? FIRST_SHARE : 1 }, ...rest];
}

/**
 * Tests thresholds from strict to loose, by an exact binomial tail (Learn then Test). One that passes hands its
 * share of the risk on to the next, and one that fails loses it, so all the tests together keep within the risk.
 * Which thresholds are tested depends on the confidences alone, never on the labels.
 * `curve` counts each question once. A threshold must also pass on `weighted`, which counts its repeats too.
 */
function loosestPassing(curve: RiskPoint[], bound: ErrorBound, weighted = curve): RiskPoint | undefined {
  const { maxError, certainty = DEFAULT_CERTAINTY } = bound;
  const rows = at(curve, curve.length - 1).accepted;
  const ahead = starts(rows, fewestRows(bound));
  let [share, next] = [0, at(ahead, 0).accepted];
  let passed: RiskPoint | undefined;
  for (const point of curve) {
    if (point.accepted < next) continue;
    while (ahead[0] && ahead[0].accepted <= point.accepted) share += ahead.shift()?.share ?? 0;
    next = Math.min(rows, point.accepted + STEP * rows, ahead[0]?.accepted ?? rows);
    const withRepeats = weighted.findLast(({ threshold }) => threshold >= point.threshold) ?? point;
    const passes = ({ wrong, accepted }: RiskPoint) =>
      binomialTail(wrong, accepted, maxError) <= share * (1 - certainty);
    if (share > 0 && passes(point) && passes(withRepeats)) passed = { ...point, coverage: withRepeats.coverage };
    else share = 0;
  }
  return passed;
}

/** The lowest threshold whose error rate is at most `maxError`, with the given certainty. */
export function certify(rows: readonly CascadeRow[], bound: ErrorBound): Guarantee {
  const { maxError, certainty = DEFAULT_CERTAINTY } = bound;
  const distinct = rows.filter(({ isRepeat }) => !isRepeat);
  const passed = loosestPassing(cascadeCoverage(distinct), bound, cascadeCoverage(rows));
  return {
    maxError,
    certainty,
    rawThreshold: passed?.threshold ?? null,
    rows: distinct.length,
    coverage: passed?.coverage ?? 0,
  };
}

/** Roughly how many rows like these would certify the bound. Null if even their most confident answers are wrong too often. */
export function rowsNeeded(rows: readonly CascadeRow[], bound: ErrorBound): number | null {
  // Half an error is added, since a few right answers don't show a rate of 0.
  const curve = cascadeCoverage(rows).map((point) => ({ ...point, risk: (point.wrong + 0.5) / (point.accepted + 1) }));
  if (curve.at(-1)?.wrong !== 0 && !curve.some(({ risk }) => risk < bound.maxError)) return null;
  for (let size = Math.max(fewestRows(bound), rows.length * 1.25); size < MOST_ROWS_SUGGESTED; size *= 1.15) {
    const unit = 10 ** Math.max(0, Math.floor(Math.log10(size)) - 1);
    const round = Math.ceil(size / unit) * unit;
    const scaled = curve.map((point) => {
      const accepted = Math.floor(point.coverage * round);
      return {
        ...point,
        accepted,
        wrong: point.coverage === 1 && point.wrong === 0 ? 0 : Math.ceil(point.risk * accepted),
      };
    });
    if (loosestPassing(scaled, bound)) return round;
  }
  return null;
}

export function checkRate(rate: number): void {
  if (!(rate > 0 && rate < 1)) throw inputError("The answer sets' rate must be above 0 and below 1, as in 90%.");
}

/**
 * Split conformal: sets of every answer with at least this probability hold the right one at `rate`.
 * It takes the probability that each labelled row gave to its right answer. With too few rows it is 0, which rules nothing out.
 */
export function answerSetCutoff(chancesOfRight: readonly number[], rate: number): number {
  const allowedMisses = Math.floor((chancesOfRight.length + 1) * (1 - rate) + 1e-9);
  return chancesOfRight.toSorted((a, b) => a - b)[allowedMisses - 1] ?? 0;
}
