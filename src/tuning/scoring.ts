import { option } from "../core/errors.js";
import type { Scoring } from "../profiles/format.js";
import { isSkipped, type Untested } from "../records/test-rows.js";
import { calibrate, fitCalibrator } from "../stats/calibrate.js";
import type { CascadeRow } from "../stats/cascade.js";
import { certify, type ErrorBound, fewestRows, rowsNeeded } from "../stats/guarantee.js";
import { counted, percent, shortestBetween } from "../util/format.js";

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

/**
 * Nothing is known of an untested row, so the bound must hold even if it is wrong. One that failed has no score either,
 * so every threshold may accept it.
 */
export function fitScoring(rows: CascadeRow[], untested: Untested[], bound: ErrorBound | undefined, isRank = false) {
  const highest = rows.reduce((most, { confidence }) => Math.max(most, confidence), 0);
  const atWorst = untested.map(({ confidence = highest, isRepeat }) => ({ confidence, isRepeat, correct: false }));
  const all = [...rows, ...atWorst];
  const tested = bound && certify(all, bound);
  const failed = untested.filter((row) => !isSkipped(row)).length;
  const accepted = tested ? Math.max(0, Math.round(tested.coverage * all.length) - failed) : 0;
  const guarantee = tested ? { ...tested, coverage: accepted / all.length } : null;
  const scoring: Scoring = { calibrator: fitCalibrator(rows, { required: isRank }), guarantee };
  const finding = describeScoring(all, scoring);
  const kind = failed === 0 ? "skipped" : failed < untested.length ? "failed or skipped" : "failed";
  if (untested.length > 0 && guarantee?.rawThreshold === null)
    finding.sentence = `No threshold can be certified while ${counted(untested.length, `${kind} row counts`, `${kind} rows count`)} as wrong.`;
  return { scoring, finding };
}

export function describeScoring(rows: CascadeRow[], { calibrator, guarantee }: Scoring): Finding {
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

function whyNot(all: CascadeRow[], bound: ErrorBound): Pick<Finding, "rowsNeeded" | "sentence"> {
  const rows = all.filter(({ isRepeat }) => !isRepeat);
  if (rows.length < all.length && certify(rows, bound).rawThreshold !== null) {
    const sentence = `No threshold can be certified at ${percent(bound.maxError, 3)}: the rows that come up again and again are wrong too often. Look at those first.`;
    return { rowsNeeded: null, sentence };
  }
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
