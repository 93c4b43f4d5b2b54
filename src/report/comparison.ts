// Every verdict of the report is made here, once, so that no two sentences or tables can disagree.
import type { GradedAnswer } from "../records/run.js";
import { bootstrap, type Intervals, type Resampled } from "../stats/bootstrap.js";
import type { Interval } from "../stats/intervals.js";
import type { Metrics } from "../stats/level-metrics.js";
import { at, mapValues, maxBy, mean } from "../util/lists.js";

/** A rank-only score has no ECE and no Brier score. */
export type ShownMetrics = { [Name in keyof Metrics]: Metrics[Name] | null };

export interface Figures extends ShownMetrics {
  /** The ECE that a perfectly calibrated score would show on this many rows. */
  eceNoiseFloor: number | null;
  intervals: Intervals;
}

export type Verdict = "better" | "worse" | "no clear difference" | "too few rows";

/** The method `name` less the method `against`, which ranks below it. */
export interface Pair {
  name: string;
  against: string;
  differences: Partial<Record<keyof Metrics, Interval & { verdict: Verdict }>>;
}

export interface Comparison {
  /** The rows that every compared method answered, as a mean over the seeds. */
  rows: number;
  /** By mean risk on those rows, the best first. A method that gave too few answers is left out. */
  ranking: (Figures & { name: string })[];
  pairs: Pair[];
}

/** One method's outcomes, once for each seed. */
export interface Entrant {
  name: string;
  isRank: boolean;
  calls?: number;
  runs: GradedAnswer[][];
  /** On all the rows. */
  resampled: Resampled;
}

/** Below this, a bootstrap interval is too rough to call anything clear. */
export const FEWEST_ROWS = 20;
export const NOT_FOR_RANKS = { ece: null, eceEqualWidth: null, overconfidence: null, brier: null };

export function figuresOf({ observed, noiseFloor, metrics }: Resampled, isRank: boolean): Figures {
  const hidden = isRank && NOT_FOR_RANKS;
  return { ...observed, ...hidden, eceNoiseFloor: isRank ? null : noiseFloor, intervals: { ...metrics, ...hidden } };
}

/** Each method's runs, with a gap wherever any of them gave no answer. */
function answeredByAll(entrants: Entrant[]): (GradedAnswer | undefined)[][][] {
  const isAnswered = (seed: number, row: number) =>
    entrants.every(({ runs }) => at(at(runs, seed % runs.length), row).answer !== null);
  return entrants.map(({ runs }) =>
    runs.map((outcomes, seed) => outcomes.map((outcome, row) => (isAnswered(seed, row) ? outcome : undefined))),
  );
}

function answerCount(entrants: Entrant[]): number {
  return mean(answeredByAll(entrants).flatMap((runs) => runs.map((outcomes) => outcomes.filter(Boolean).length)));
}

/** One method that refuses most rows must not take those rows from the comparison of the others. */
function comparable(entrants: Entrant[]): Entrant[] {
  const most = Math.max(...entrants.map((one) => answerCount([one])));
  if (entrants.length === 1 || answerCount(entrants) >= Math.max(most / 4, Math.min(most / 2, FEWEST_ROWS)))
    return entrants;
  const quietest = maxBy(entrants, (one) => -answerCount([one]));
  return comparable(entrants.filter((one) => one !== quietest));
}

/** A row without an answer is wrong at a confidence of 0, which would pass for a confidence that knows its mistakes. */
export function compareAnswers(all: Entrant[]): Comparison {
  const entrants = comparable(all);
  const rows = answerCount(entrants);
  if (rows === 0) return { rows, ranking: [], pairs: [] };
  const isWhole = entrants.length === all.length && rows === at(at(all, 0).runs, 0).length;
  const resampled = isWhole ? all.map((one) => one.resampled) : bootstrap(answeredByAll(entrants));
  const ranked = entrants
    .map((entrant, index) => ({ ...entrant, ...at(resampled, index), index }))
    .sort((a, b) => Number((a.observed.aurc - b.observed.aurc).toFixed(9)) || (a.calls ?? 0) - (b.calls ?? 0));
  const count = (ranked.length * (ranked.length - 1)) / 2;
  const pairs = ranked.flatMap((one, place) =>
    ranked.slice(place + 1).map((other): Pair => {
      const all = { ...one.less(other.index), ...((one.isRank || other.isRank) && NOT_FOR_RANKS) };
      const differences = mapValues(all, (gap, metric) => gap && judged(widened(gap, count), metric, rows));
      return { name: one.name, against: other.name, differences };
    }),
  );
  return { rows, ranking: ranked.map((one) => ({ name: one.name, ...figuresOf(one, one.isRank) })), pairs };
}

/** Of six equal methods, some pair would differ "clearly" in a third of the runs. These intervals hold for all pairs at once. */
function widened({ value, low, high }: Interval, pairs: number): Interval {
  // A normal tail beyond z is at most 1/pairs of that beyond 1.96, if z² = 1.96² + 2 ln(pairs).
  const factor = Math.sqrt(1 + (2 * Math.log(pairs)) / 1.96 ** 2);
  return { value, low: value + (low - value) * factor, high: value + (high - value) * factor };
}

function judged(interval: Interval, metric: string, rows: number): Interval & { verdict: Verdict } {
  const { value, low, high } = interval;
  if (rows < FEWEST_ROWS) return { ...interval, verdict: "too few rows" };
  if (!(Math.min(low, value) > 1e-9 || Math.max(high, value) < -1e-9))
    return { ...interval, verdict: "no clear difference" };
  return { ...interval, verdict: value > 0 === ["accuracy", "auroc"].includes(metric) ? "better" : "worse" };
}

/** The names of those that this method is clearly better than, in mean risk. */
export function beatenBy(name: string, { pairs }: Comparison): string[] {
  return pairs.flatMap((pair) =>
    pair.name === name && pair.differences.aurc?.verdict === "better" ? pair.against : [],
  );
}
