import { inputError } from "../core/errors.js";
import { at, mean, range, sum } from "../util/lists.js";
import { randomInt, seededRandom } from "../util/random.js";
import { eceBounds, eceDifference, eceInterval, type Interval, percentileInterval } from "./intervals.js";
import { type Metrics, measureLevels } from "./level-metrics.js";
import { type Level, rowCount, type Scored, toLevels } from "./levels.js";
import { eceNoiseFloor, meanMetrics, metrics } from "./metrics.js";

export type Intervals = Record<keyof Metrics, Interval | null>;

export interface Resampled {
  /** On the rows themselves, as the mean of the runs. */
  observed: Metrics;
  noiseFloor: number;
  metrics: Intervals;
  difference: Intervals;
  /** Its difference from any other method. */
  less(other: number): Intervals;
}

/** One method's rows, once for each seed. All hold the same questions in the same order, with a gap for one that is left out. */
type Runs = readonly (readonly (Scored | undefined)[])[];

const present = (rows: Runs[number]) => rows.filter((row) => row !== undefined);

/** Beyond this many distinct confidences, neighbours are merged for resampling. That is far finer than any interval. */
const MOST_LEVELS = 4000;

/** Measures the rows, each taken as often as its weight says. They are sorted once, not for each resample. */
function weigher(rows: Runs[number]): (weights: Uint16Array) => Metrics | [] {
  const exact = toLevels(present(rows));
  const width = Math.ceil(exact.length / MOST_LEVELS);
  const levels = range(Math.ceil(exact.length / width)).map((place) => {
    const merged = exact.slice(place * width, (place + 1) * width);
    return {
      confidence: sum(merged.map((level) => level.confidence * (level.count / rowCount(merged)))),
      count: 0,
      right: 0,
    };
  });
  const placeOf = new Map(exact.map(({ confidence }, index) => [confidence, Math.floor(index / width)]));
  const places = new Int32Array(rows.map((row) => (row ? (placeOf.get(row.confidence) ?? 0) : -1)));
  const rights = new Uint8Array(rows.map((row) => +Boolean(row?.correct)));
  return (weights) => {
    for (const level of levels) {
      level.count = 0;
      level.right = 0;
    }
    for (let row = 0; row < places.length; row++) {
      if (places[row] === -1) continue;
      const level = levels[places[row] as number] as Level;
      level.count += weights[row] as number;
      level.right += (weights[row] as number) * (rights[row] as number);
    }
    return levels.some(({ count }) => count > 0) ? measureLevels(levels) : [];
  };
}

/**
 * Each method's metrics with their intervals, and its difference from the first method.
 * Every method gets the same resampled questions, which is what makes the differences paired.
 */
export function bootstrap(given: readonly Runs[]): Resampled[] {
  const rows = given[0]?.[0]?.length ?? 0;
  if (given.flat().some(({ length }) => length !== rows))
    throw inputError("A paired comparison needs the same rows on both sides.");
  const methods = given.map((runs) => runs.filter((run) => run.some(Boolean)));
  const weighers = methods.map((runs) => runs.map(weigher));
  const random = seededRandom("bootstrap");
  // With many rows the intervals are narrow and nearly normal, so fewer resamples do.
  const resamples = range(Math.max(100, Math.min(2000, Math.round(1e7 / rows / methods.flat().length)))).flatMap(() => {
    const weights = new Uint16Array(rows);
    for (let draw = 0; draw < rows; draw++) (weights[randomInt(random, rows)] as number)++;
    // A resample may hold nothing but gaps.
    const measured = weighers.map((runs) => runs.flatMap((weigh) => weigh(weights)));
    return measured.every(({ length }) => length > 0) ? [measured.map(meanMetrics)] : [];
  });
  const observed = methods.map((runs) => meanMetrics(runs.map(present).map(metrics)));
  const floors = methods.map((runs) => mean(runs.map(present).map(eceNoiseFloor)));
  const boundsOf = (method: number, name: Ece) => {
    const estimate = (figure: Ece | "overconfidence") => ({
      value: at(observed, method)[figure],
      resampled: resamples.map((all) => at(all, method)[figure]),
    });
    return eceBounds(estimate(name), estimate("overconfidence"), at(floors, method));
  };
  const plainInterval = (read: (all: Metrics[]) => number | null) => {
    const [value, resampled] = [read(observed), resamples.map(read).filter((one) => one !== null)];
    return value === null || resampled.length === 0 ? null : percentileInterval({ value, resampled });
  };
  const difference = (method: number, other: number) =>
    forEachMetric(at(observed, method), (name) =>
      isEce(name)
        ? eceDifference(boundsOf(method, name), boundsOf(other, name))
        : plainInterval((all) => gap(at(all, method)[name], at(all, other)[name])),
    );
  return observed.map((mine, method) => ({
    observed: mine,
    noiseFloor: at(floors, method),
    metrics: forEachMetric(mine, (name) =>
      isEce(name) ? eceInterval(boundsOf(method, name)) : plainInterval((all) => at(all, method)[name]),
    ),
    difference: difference(method, 0),
    less: (other) => difference(method, other),
  }));
}

type Ece = "ece" | "eceEqualWidth";

function isEce(name: keyof Metrics): name is Ece {
  return name === "ece" || name === "eceEqualWidth";
}

function gap(mine: number | null, baseline: number | null): number | null {
  return mine === null || baseline === null ? null : mine - baseline;
}

function forEachMetric(figures: Metrics, intervalOf: (name: keyof Metrics) => Interval | null): Intervals {
  const names = Object.keys(figures) as (keyof Metrics)[];
  return Object.fromEntries(names.map((name) => [name, intervalOf(name)])) as Intervals;
}

/** Each metric of `method` less that of `baseline`, on the same questions, with a paired 95% bootstrap interval. */
export function pairedDifference(method: readonly Scored[], baseline: readonly Scored[]): Intervals {
  return at(bootstrap([[baseline], [method]]), 1).difference;
}
