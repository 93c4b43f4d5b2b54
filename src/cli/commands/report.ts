import { basename } from "node:path";
import { inputError } from "../../core/errors.js";
import { isScored, openScored, readScored } from "../../files/scored.js";
import { isSavedRun, readRun } from "../../files/stored.js";
import { ANSWERED_BY } from "../../records/label.js";
import type { RowRecord } from "../../records/record.js";
import type { Run } from "../../records/run.js";
import { runOfRecords } from "../../records/to-run.js";
import { hasAnswers, noConfidences, readRecords, readResults, withQuestions } from "../../sources/score-output.js";
import { openInput } from "../../tables/input.js";
import type { TableOptions } from "../../tables/table.js";
import { isStoreFile } from "../../traffic/store-file.js";
import { type ReportFlags, showCorrections, showReport } from "../show-report.js";
import { sayWarnings } from "../terminal.js";

type Flags = ReportFlags & TableOptions & { output?: string };

export async function run(file: string, flags: Flags): Promise<void> {
  const input = await openInput(file);
  if (await isSavedRun(input)) {
    if (flags.groupBy)
      throw inputError("A saved run has no columns left to group by. Give --group-by to eval: its calls are cached.");
    return showReport(await readRun(input), flags, flags.output, [file]);
  }
  const show = (run: Run, labelled?: Run) =>
    showReport({ ...run, source: basename(input.name) }, flags, flags.output, [file], labelled);
  if (isStoreFile(input.name))
    throw inputError(
      `${file} is a store of traffic. To measure its labels, give it to "howsure tune" or "howsure audit".`,
    );
  const table = await openScored(input, flags);
  const isReviewed = table.columns.includes(ANSWERED_BY);
  if (!hasAnswers(table) && !isReviewed) return show(await readScored(table, flags.groupBy));
  const isUnrated = !hasAnswers(table) && !isScored(table);
  const records = isUnrated
    ? await withQuestions(await readResults(table, flags), { input, table }, flags)
    : await readRecords(input, flags);
  const labelled = records.filter(({ label }) => label);
  const isUndrawn = labelled.every(({ draw, needsDraw }) => needsDraw && !draw);
  const reason = isUnrated ? "These answers came with no confidences" : "No label of this review was drawn at random";
  if (
    labelled[0] &&
    (isUnrated || isUndrawn) &&
    (await showCorrections(await withEveryLabel(records), reason, file, flags))
  )
    return;
  if (isUnrated) throw noConfidences(table);
  const run = await runOfRecords(records);
  sayWarnings(run.warnings?.filter(({ code }) => code === "undrawn-rows") ?? []);
  await show(run, isReviewed ? await withEveryLabel(records) : undefined);
}

/** Of a review's output, only the drawn rows measure the model. All its labels show what was corrected. */
function withEveryLabel(records: RowRecord[]): Promise<Run> {
  const unscored = ({ result }: RowRecord) => result && { ...result, confidence: 0 };
  return runOfRecords(records.map((record) => ({ ...record, result: unscored(record), needsDraw: false })));
}
