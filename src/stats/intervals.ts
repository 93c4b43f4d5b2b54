import { at, mean } from "../util/lists.js";

export interface Interval {
  value: number;
  /** The 95% interval. */
  low: number;
  high: number;
}

/** A figure on the rows themselves, and on each resample of them. */
export interface Estimate {
  value: number;
  resampled: number[];
}

const [LOW, HIGH] = [0.025, 0.975];

function percentile(values: number[], share: number): number {
  return at(new Float64Array(values).sort(), Math.round(share * (values.length - 1)));
}

export function percentileInterval({ value, resampled }: Estimate): Interval {
  return { value, low: percentile(resampled, LOW), high: percentile(resampled, HIGH) };
}

/**
 * Noise in a bin only ever adds to ECE, and resampling adds it again, so ECE's percentiles miss a calibrated score's
 * true error every time. Its interval comes from two estimates instead: one that errs low, and ECE, which errs high.
 */
export interface EceBounds {
  least: Estimate;
  most: Estimate;
}

/** Noise adds no more than the noise floor, and the bins' gaps can't add up to less than the overall one. */
export function eceBounds(ece: Estimate, overconfidence: Estimate, noiseFloor: number): EceBounds {
  const lessNoise = mapped(ece, (figure) => figure - noiseFloor);
  const overallGap = mapped(overconfidence, (figure) => (overconfidence.value < 0 ? -figure : figure));
  return { least: overallGap.value > lessNoise.value ? overallGap : lessNoise, most: ece };
}

export function eceInterval({ least, most }: EceBounds): Interval {
  return around(most.value, Math.max(0, end(least, LOW)), Math.min(1, end(most, HIGH)));
}

export function eceDifference(mine: EceBounds, baseline: EceBounds): Interval {
  return around(
    mine.most.value - baseline.most.value,
    Math.max(-1, end(less(mine.least, baseline.most), LOW)),
    Math.min(1, end(less(mine.most, baseline.least), HIGH)),
  );
}

/** Where nearly all resamples are equal, the few others move their mean, and an end can land past the value. */
function around(value: number, low: number, high: number): Interval {
  return { value, low: Math.min(low, value), high: Math.max(high, value) };
}

/** One end of an interval. Resampling biases ECE, so the resamples' spread is laid around the observed value. */
function end({ value, resampled }: Estimate, share: number): number {
  return value + percentile(resampled, share) - mean(resampled);
}

function mapped({ value, resampled }: Estimate, change: (figure: number) => number): Estimate {
  return { value: change(value), resampled: resampled.map(change) };
}

function less(a: Estimate, b: Estimate): Estimate {
  return { value: a.value - b.value, resampled: a.resampled.map((figure, index) => figure - at(b.resampled, index)) };
}
