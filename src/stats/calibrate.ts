import { tidy } from "../pool/mean.js";
import type { Calibrator } from "../profiles/format.js";
import { at, mean, range, standardError, sum } from "../util/lists.js";
import { seededRandom, shuffled } from "../util/random.js";
import { type Level, rowCount, type Scored, toLevels } from "./levels.js";
import { logit, sigmoid } from "./logistic.js";

const FOLDS = 5;
const MIN_ROWS = 20;
/** Keeps 0 and 1 finite on the logit scale. It shrinks the whole range, so no two confidences become equal. */
const MARGIN = 1e-4;
const MIN_SLOPE = 0.01;

const rounded = (value: number) => Number(value.toPrecision(8));

/** Rises strictly with the raw confidence, so the ranking is kept. */
export function calibrate(calibrator: Calibrator | null, confidence: number): number {
  if (!calibrator) return confidence;
  if (calibrator.kind === "platt")
    return tidy(sigmoid(calibrator.slope * logit(confidence, MARGIN) + calibrator.intercept));
  const { points } = calibrator;
  const next = points.findIndex(([x]) => x >= confidence);
  const index = next < 0 ? points.length - 1 : Math.max(1, next);
  const [[x0, y0], [x1, y1]] = [at(points, index - 1), at(points, index)];
  return tidy(y0 + ((y1 - y0) * (confidence - x0)) / (x1 - x0));
}

/** Logistic regression on the logit by Newton's method, with Platt's softened targets. */
export function fitPlatt(levels: Level[]): Calibrator {
  const right = sum(levels.map((level) => level.right));
  const [high, low] = [(right + 1) / (right + 2), 1 / (rowCount(levels) - right + 2)];
  const data = levels.map((level) => ({
    x: logit(level.confidence, MARGIN),
    count: level.count,
    target: level.right * high + (level.count - level.right) * low,
  }));
  const fit = (fixedSlope?: number) => {
    let [slope, intercept] = [fixedSlope ?? 0, 0];
    for (let step = 0; step < 100; step++) {
      let [gradientA, gradientB, aa, ab, bb] = [0, 0, 1e-9, 0, 1e-9];
      for (const { x, count, target } of data) {
        const p = sigmoid(slope * x + intercept);
        const [error, weight] = [count * p - target, count * p * (1 - p)];
        [gradientA, gradientB] = [gradientA + error * x, gradientB + error];
        [aa, ab, bb] = [aa + weight * x * x, ab + weight * x, bb + weight];
      }
      const determinant = aa * bb - ab * ab;
      const moveA = fixedSlope === undefined ? (bb * gradientA - ab * gradientB) / determinant : 0;
      const moveB = (gradientB - ab * moveA) / bb;
      // A long step can overshoot where the curve is flat.
      const damping = Math.max(1, Math.abs(moveA), Math.abs(moveB));
      [slope, intercept] = [slope - moveA / damping, intercept - moveB / damping];
      if (Math.abs(moveA) + Math.abs(moveB) < 1e-10) break;
    }
    return { kind: "platt" as const, slope: rounded(slope), intercept: rounded(intercept) };
  };
  const free = levels.length > 1 ? fit() : undefined;
  return free && free.slope >= MIN_SLOPE ? free : fit(MIN_SLOPE);
}

/** Pools adjacent violators, then joins the blocks' centres with lines, since flat steps would tie what was ranked. */
export function fitIsotonic(levels: Level[]): Calibrator {
  const blocks: Level[] = [];
  for (const level of levels) {
    let block = { ...level };
    for (let last = blocks.at(-1); last && last.right / last.count >= block.right / block.count; last = blocks.at(-1)) {
      blocks.pop();
      const count = last.count + block.count;
      block = {
        count,
        right: last.right + block.right,
        confidence: (last.confidence * last.count + block.confidence * block.count) / count,
      };
    }
    blocks.push(block);
  }
  const centres = blocks.map(({ confidence, count, right }) => ({ x: confidence, y: right / count }));
  const ends = [{ x: 0, y: at(centres, 0).y }, ...centres, { x: 1, y: at(centres, centres.length - 1).y }];
  // No sample shows certainty, so the ends stay half a row from 0 and 1. A slight tilt keeps flat parts rising.
  const doubt = 0.5 / (rowCount(levels) + 1);
  const points = ends.map(({ x, y }): [number, number] => [
    Number(x.toPrecision(12)),
    rounded(doubt + (1 - 2 * doubt) * (0.999 * y + 0.001 * x)),
  ]);
  return { kind: "isotonic", points: points.filter(([x], index) => x > (points[index - 1]?.[0] ?? -1)) };
}

/** Platt or isotonic, whichever has the lower Brier score in cross-validation. Null unless that beats the raw score. */
export function fitCalibrator(rows: readonly Scored[], { required = false } = {}): Calibrator | null {
  if (rows.length < MIN_ROWS) return null;
  // Sorted first, so that the folds don't depend on the order of the rows.
  const ordered = rows.toSorted((a, b) => a.confidence - b.confidence || +a.correct - +b.correct);
  const mixed = shuffled(seededRandom("folds"), ordered);
  const folds = range(FOLDS).map((fold) => ({
    training: toLevels(mixed.filter((_, index) => index % FOLDS !== fold)),
    held: mixed.filter((_, index) => index % FOLDS === fold),
  }));
  const lossesOf = (fit: (levels: Level[]) => Calibrator | null) =>
    folds.flatMap(({ training, held }) => {
      const calibrator = fit(training);
      return held.map(({ confidence, correct }) => (calibrate(calibrator, confidence) - +correct) ** 2);
    });
  const [raw, platt, isotonic] = [lossesOf(() => null), lossesOf(fitPlatt), lossesOf(fitIsotonic)];
  const [fit, losses] = sum(isotonic) < sum(platt) ? [fitIsotonic, isotonic] : [fitPlatt, platt];
  return required || clearlyLower(losses, raw) ? fit(toLevels(rows)) : null;
}

/** The gain must pass one standard error, or a calibrator would be fitted to noise half the time. */
function clearlyLower(losses: number[], others: number[]): boolean {
  const gains = losses.map((loss, index) => at(others, index) - loss);
  return mean(gains) > standardError(gains);
}
