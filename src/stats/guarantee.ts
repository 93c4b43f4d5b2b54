import { inputError } from "../core/errors.js";
import { at } from "../core/lists.js";
import type { Guarantee } from "../core/profile.js";
import type { Scored } from "./levels.js";
import { type RiskPoint, riskCoverage } from "./metrics.js";

export interface ErrorBound {
  /** The most that may be wrong among the accepted answers. */
  maxError: number;
  /** The probability, over the draw of the labelled rows, that the bound holds. By default, 0.9. */
  certainty?: number;
}

const DEFAULT_CERTAINTY = 0.9;
/** Thresholds are tested at every 2% of the rows. Finer steps give more chances to stop at a run of bad luck. */
const STEP = 0.02;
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

/** The thresholds to test, strict to loose. They depend on the confidences alone, never on the labels. */
function candidates(curve: RiskPoint[], fewest: number): RiskPoint[] {
  const rows = at(curve, curve.length - 1).accepted;
  let next = Math.min(2 * fewest, rows);
  return curve.filter(({ accepted }) => {
    if (accepted < next) return false;
    next = Math.min(rows, accepted + STEP * rows);
    return true;
  });
}

/**
 * The lowest threshold whose error rate is at most `maxError`, with the given certainty (Learn then Test). Each is
 * tested by an exact binomial tail, and the first failure ends it, so the many tests share one risk.
 */
export function certify(rows: readonly Scored[], bound: ErrorBound): Guarantee {
  const { maxError, certainty = DEFAULT_CERTAINTY } = bound;
  let passed: RiskPoint | undefined;
  for (const point of candidates(riskCoverage(rows), fewestRows(bound))) {
    if (binomialTail(point.wrong, point.accepted, maxError) > 1 - certainty) break;
    passed = point;
  }
  return {
    maxError,
    certainty,
    rawThreshold: passed?.threshold ?? null,
    rows: rows.length,
    coverage: passed?.coverage ?? 0,
  };
}

/** Roughly how many rows like these would certify the bound. Null if even their most confident answers are wrong too often. */
export function rowsNeeded(rows: readonly Scored[], bound: ErrorBound): number | null {
  const { maxError, certainty = DEFAULT_CERTAINTY } = bound;
  const fewest = fewestRows(bound);
  // A handful of right answers at the very top says nothing about the rate there.
  const curve = riskCoverage(rows).filter(
    ({ accepted }) => accepted >= Math.min(rows.length, Math.max(10, rows.length / 10)),
  );
  for (let size = Math.max(fewest, rows.length * 1.25); size < MOST_ROWS_SUGGESTED; size *= 1.15) {
    const passes = ({ coverage, risk }: RiskPoint) => {
      const accepted = Math.floor(coverage * size);
      return (
        risk < maxError &&
        accepted >= Math.min(2 * fewest, Math.floor(size)) &&
        binomialTail(Math.ceil(risk * accepted), accepted, maxError) <= 1 - certainty
      );
    };
    if (!curve.some(({ risk }) => risk < maxError)) break;
    if (
      curve.filter((_, index) => index % Math.ceil(curve.length / 50) === 0 || index === curve.length - 1).some(passes)
    ) {
      const unit = 10 ** Math.max(0, Math.floor(Math.log10(size)) - 1);
      return Math.ceil(size / unit) * unit;
    }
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
