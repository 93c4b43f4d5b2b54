// These run hundreds of times over every row in a bootstrap, so they keep to plain loops.
import { type Level, rowCount } from "./levels.js";

const BINS = 10;

export interface Bin {
  count: number;
  confidence: number;
  accuracy: number;
}

export interface Metrics {
  accuracy: number;
  /** Over 10 bins of equal count. */
  ece: number;
  /** Over tenths, with 1 in the last. */
  eceEqualWidth: number;
  /** The mean confidence less the accuracy. */
  overconfidence: number;
  /** Null unless there are both right and wrong answers. */
  auroc: number | null;
  brier: number;
  /** The area under risk against coverage. Lower is better. */
  aurc: number;
  /** Null if no answer is wrong. */
  confidenceWhenWrong: number | null;
}

function binned(levels: readonly Level[], binOf: (level: Level, before: number) => number): Bin[] {
  const sums = Array.from({ length: BINS }, () => ({ count: 0, confidence: 0, right: 0 }));
  let before = 0;
  for (const level of levels) {
    const bin = sums[Math.min(BINS - 1, Math.floor(binOf(level, before)))] as Level;
    bin.count += level.count;
    bin.confidence += level.confidence * level.count;
    bin.right += level.right;
    before += level.count;
  }
  return sums
    .filter(({ count }) => count > 0)
    .map(({ count, confidence, right }) => ({ count, confidence: confidence / count, accuracy: right / count }));
}

/** Rows of equal confidence are never split: all of them go into the bin of the first. */
export function equalCountBins(levels: readonly Level[]): Bin[] {
  const rows = rowCount(levels);
  return binned(levels, (_, before) => (before * BINS) / rows);
}

function equalWidthBins(levels: readonly Level[]): Bin[] {
  return binned(levels, ({ confidence }) => confidence * BINS + 1e-9);
}

export function calibrationError(bins: Bin[]): number {
  const gaps = bins.reduce((sum, { count, confidence, accuracy }) => sum + count * Math.abs(confidence - accuracy), 0);
  return gaps / bins.reduce((sum, { count }) => sum + count, 0);
}

function areaUnderRoc(levels: readonly Level[]): number | null {
  let [wins, wrongBelow, rightSoFar] = [0, 0, 0];
  for (const { count, right } of levels) {
    wins += right * (wrongBelow + (count - right) / 2);
    wrongBelow += count - right;
    rightSoFar += right;
  }
  return wrongBelow === 0 || rightSoFar === 0 ? null : wins / (wrongBelow * rightSoFar);
}

/** The mean error rate over the top 1, 2, 3... rows. Within a tie, it is the mean over every order. */
function areaUnderRisk(levels: readonly Level[]): number {
  let [area, accepted, wrong] = [0, 0, 0];
  for (let index = levels.length - 1; index >= 0; index--) {
    const { count, right } = levels[index] as Level;
    for (let row = 0; row < count; row++) {
      wrong += 1 - right / count;
      area += wrong / ++accepted;
    }
  }
  return area / accepted;
}

export function measureLevels(levels: readonly Level[]): Metrics {
  const sums = { rows: 0, wrong: 0, surplus: 0, squaredError: 0, confidenceWhenWrong: 0 };
  for (const { confidence, count, right } of levels) {
    sums.rows += count;
    sums.wrong += count - right;
    sums.surplus += count * confidence - right;
    sums.squaredError += right * (1 - confidence) * (1 - confidence) + (count - right) * confidence * confidence;
    sums.confidenceWhenWrong += (count - right) * confidence;
  }
  return {
    accuracy: (sums.rows - sums.wrong) / sums.rows,
    ece: calibrationError(equalCountBins(levels)),
    eceEqualWidth: calibrationError(equalWidthBins(levels)),
    overconfidence: sums.surplus / sums.rows,
    auroc: areaUnderRoc(levels),
    brier: sums.squaredError / sums.rows,
    aurc: areaUnderRisk(levels),
    confidenceWhenWrong: sums.wrong === 0 ? null : sums.confidenceWhenWrong / sums.wrong,
  };
}
