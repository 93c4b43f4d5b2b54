import { option } from "../core/errors.js";
import { counted, percent } from "../core/format.js";
import type { Scoring } from "../core/profile.js";
import { calibrate, fitCalibrator } from "../stats/calibrate.js";
import { certify, type ErrorBound, fewestRows, rowsNeeded } from "../stats/guarantee.js";
import type { Scored } from "../stats/levels.js";

/** What tuning found for one score. */
export interface Finding {
  /** On the scale of the confidences that users see. Null when none can be certified. */
  threshold: number | null;
  rawThreshold: number | null;
  /** The share of the rows that it accepts. */
  coverage: number;
  /** When nothing is certified: roughly how many test rows would do, or null if more rows wouldn't help. */
  rowsNeeded?: number | null;
  sentence: string;
}

export function fitScoring(rows: Scored[], bound: ErrorBound | undefined, isRank = false): Scoring {
  return { calibrator: fitCalibrator(rows, { required: isRank }), guarantee: bound ? certify(rows, bound) : null };
}

export function describeScoring(rows: Scored[], { calibrator, guarantee }: Scoring): Finding {
  const none = { threshold: null, rawThreshold: null, coverage: 0 };
  if (!guarantee) return { ...none, sentence: `No threshold was certified. Give ${option("maxError")} to get one.` };
  const { maxError, certainty, rawThreshold, coverage } = guarantee;
  if (rawThreshold === null) return { ...none, ...whyNot(rows, guarantee) };
  const below = rows.reduce(
    (highest, { confidence }) => (confidence < rawThreshold ? Math.max(highest, confidence) : highest),
    -1,
  );
  const threshold = calibrate(calibrator, rawThreshold);
  const shown = shortestBetween(below < 0 ? -1 : calibrate(calibrator, below), threshold);
  const sentence =
    `Accept at ${shown} or above: ${percent(coverage)} of answers pass, ` +
    `and with ${percent(certainty, 2)} certainty at most ${percent(maxError, 3)} of those are wrong.`;
  return { threshold, rawThreshold, coverage, sentence };
}

/** The threshold with as few digits as still accept exactly the same rows. */
function shortestBetween(below: number, threshold: number): number {
  for (let digits = 2; digits < 12; digits++) {
    const rounded = Math.floor(threshold * 10 ** digits + 1e-6) / 10 ** digits;
    if (rounded > below && rounded <= threshold) return rounded;
  }
  return threshold;
}

function whyNot(rows: Scored[], bound: ErrorBound): Pick<Finding, "rowsNeeded" | "sentence"> {
  const [fewest, needed] = [fewestRows(bound), rowsNeeded(rows, bound)];
  const lead = `No threshold can be certified at ${percent(bound.maxError, 3)} on ${counted(rows.length, "row")}`;
  if (needed !== null)
    return {
      rowsNeeded: needed,
      sentence: `${lead}: that is too few. At the error rates seen here, it would take roughly ${counted(needed, "row")}.`,
    };
  const alsoTooFew = rows.length < fewest ? ` Even with no error at all, it takes ${counted(fewest, "row")}.` : "";
  return {
    rowsNeeded: null,
    sentence: `${lead}: even the most confident answers are wrong more often than that, so more rows are unlikely to help. Use a stronger model, or allow more error.${alsoTooFew}`,
  };
}
