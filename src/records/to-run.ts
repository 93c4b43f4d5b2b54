import { inputError } from "../core/errors.js";
import { at, defined } from "../util/lists.js";
import { rowsThatCount } from "./draw.js";
import { type RowRecord, rawScoreOf } from "./record.js";
import type { Run } from "./run.js";
import { setupOfAll } from "./setup.js";
import { gradeRecords, isTested } from "./test-rows.js";

/** The labelled records as a run of one method, for a report. It shows the confidences that the rows show. */
export async function runOfRecords(all: RowRecord[]): Promise<Run> {
  const drawn = all.some(({ needsDraw }) => needsDraw) ? rowsThatCount(all) : undefined;
  const records =
    drawn?.records.map((record) => ({ ...record, label: record.label ?? { verdict: false } })) ??
    all.filter(({ label }) => label);
  if (records.length === 0)
    throw inputError('No row has a label. Fill in the column "expected", or add a column "correct".');
  const asShown = records.map((record) => ({
    ...record,
    result: record.result && { ...record.result, rawConfidence: undefined },
  }));
  const { rows, warnings } = await gradeRecords(asShown, {});
  const setup = setupOfAll(records);
  const isCalibrated = records.some(({ result }) => result && rawScoreOf(result) !== result.confidence);
  const scale = isCalibrated ? "calibrated" : setup?.isRank ? "rank" : "raw";
  return {
    format: "howsure-run",
    version: 1,
    methods: [{ name: setup?.method.name ?? "confidence", scale, settings: setup?.method }],
    warnings: [...(drawn?.warnings ?? []), ...warnings],
    rows: records.map(({ place = "", question, label, group }, index) => {
      const { isRepeat, ...row } = at(rows, index);
      const outcome = isTested(row) ? row : { error: row.error };
      const expected = label?.expected?.right[0];
      return defined({
        place,
        question: question.question,
        expected,
        group,
        isRepeat: isRepeat || undefined,
        outcomes: [[outcome]],
      });
    }),
  };
}
