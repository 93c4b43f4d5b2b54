import { inputError, option } from "../core/errors.js";
import { rowsThatCount, sampleRows } from "../records/draw.js";
import type { RowRecord } from "../records/record.js";
import { questionPrint } from "../records/repeats.js";
import { type Setup, setupOfAll } from "../records/setup.js";
import { type GradeOptions, gradeRecords, isTested } from "../records/test-rows.js";
import type { ErrorBound } from "../stats/guarantee.js";
import { fitProfile, fitScores, type Tuned } from "./fit-profile.js";

export function whyUncertifiable({ method, pins }: Setup): string | undefined {
  const { fingerprints, readers } = pins;
  if (!fingerprints.method || !fingerprints["type of question"] || readers.length > 1)
    return "were scored in more than one way";
  if (pins.escalate) return "were escalated under a threshold of their own";
  return method.stop === "decided" ? "were read only until a threshold of their own was settled" : undefined;
}

/** Makes a profile from labelled records that have their scores already, with no call. */
export async function tuneRecords(
  all: RowRecord[],
  options: GradeOptions & Partial<ErrorBound> & { limit?: number },
): Promise<Tuned> {
  const setup = setupOfAll(all);
  const refusal = setup && whyUncertifiable(setup);
  if (refusal)
    throw inputError(
      `These rows ${refusal}, so their scores can't be certified. Give tune ${option("method")} and the models, to ask them again.`,
    );
  const counting = rowsThatCount(all);
  const records = counting.records.length > 0 ? sampleRows(counting.records, options) : [];
  const graded = await gradeRecords(records, options);
  if (graded.rows.filter((row) => isTested(row) && !row.isRepeat).length < 2)
    throw inputError(
      `Tuning takes more than one labelled row. Fill in the column "${setup?.method.claims ? "correct" : "expected"}". A verdict that was there before the row got its answer doesn't count: "howsure sample" clears those.`,
    );
  const warnings = [...counting.warnings, ...graded.warnings];
  if (!setup) return { ...fitScores(graded.rows, options), warnings };
  const prints = records.map(({ print, question }) => print ?? questionPrint(question));
  return fitProfile({ setup, rows: graded.rows, prints, warnings }, options);
}
