import { option } from "../core/errors.js";
import { counted, percent, shortestBetween } from "../core/format.js";
import { range } from "../core/lists.js";
import type { Scoring } from "../profiles/format.js";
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

/** Nothing is known of the `failed` rows, so the bound must hold even if every threshold accepts them and all are wrong. */
export function fitScoring(rows: Scored[], failed: number, bound: ErrorBound | undefined, isRank = false) {
  const highest = rows.reduce((most, { confidence }) => Math.max(most, confidence), 0);
  const all = [...rows, ...range(failed).map(() => ({ confidence: highest, correct: false }))];
  const atWorst = bound && certify(all, bound);
  const accepted = atWorst ? Math.max(0, Math.round(atWorst.coverage * all.length) - failed) : 0;
  const guarantee = atWorst ? { ...atWorst, coverage: accepted / all.length } : null;
  const scoring: Scoring = { calibrator: fitCalibrator(rows, { required: isRank }), guarantee };
  const finding = describeScoring(all, scoring);
  if (failed > 0 && guarantee?.rawThreshold === null)
    finding.sentence = `No threshold can be certified while ${counted(failed, "failed row counts", "failed rows count")} as wrong.`;
  return { scoring, finding };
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
