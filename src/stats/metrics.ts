import { mean, range } from "../util/lists.js";
import { seededRandom } from "../util/random.js";
import { calibrationError, equalCountBins, type Metrics, measureLevels } from "./level-metrics.js";
import { type Scored, toLevels } from "./levels.js";

/** Every metric of these rows at once. */
export function metrics(rows: readonly Scored[]): Metrics {
  return measureLevels(toLevels(rows));
}

const one =
  <Name extends keyof Metrics>(name: Name) =>
  (rows: readonly Scored[]): Metrics[Name] =>
    metrics(rows)[name];

export const accuracy = one("accuracy");
export const ece = one("ece");
export const eceEqualWidth = one("eceEqualWidth");
export const overconfidence = one("overconfidence");
export const auroc = one("auroc");
export const brier = one("brier");
export const aurc = one("aurc");
export const confidenceWhenWrong = one("confidenceWhenWrong");

export interface RiskPoint {
  threshold: number;
  /** The rows at or above the threshold, and how many of them are wrong. */
  accepted: number;
  wrong: number;
  coverage: number;
  risk: number;
}

/** One point for each distinct confidence, strictest first. */
export function riskCoverage(rows: readonly Scored[]): RiskPoint[] {
  let [accepted, wrong] = [0, 0];
  return toLevels(rows)
    .reverse()
    .map(({ confidence, count, right }) => {
      accepted += count;
      wrong += count - right;
      return { threshold: confidence, accepted, wrong, coverage: accepted / rows.length, risk: wrong / accepted };
    });
}

/** The ECE that these confidences would show, on average, if they were perfectly calibrated. */
export function eceNoiseFloor(rows: readonly Scored[]): number {
  const levels = toLevels(rows);
  const random = seededRandom("noise floor");
  const draws = range(Math.max(10, Math.min(200, Math.round(1e6 / rows.length)))).map(() => {
    for (const level of levels) {
      level.right = 0;
      for (let row = 0; row < level.count; row++) if (random() < level.confidence) level.right++;
    }
    return calibrationError(equalCountBins(levels));
  });
  return mean(draws);
}

/** Each metric's mean over several runs. One that some run lacks is averaged over the others. */
export function meanMetrics(runs: Metrics[]): Metrics {
  const average = (name: keyof Metrics) => {
    const values = runs.map((run) => run[name]).filter((value) => value !== null);
    return [name, values.length > 0 ? mean(values) : null];
  };
  return Object.fromEntries((Object.keys(runs[0] ?? {}) as (keyof Metrics)[]).map(average));
}
