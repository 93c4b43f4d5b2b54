import { basename } from "node:path";
import { inputError } from "../../core/errors.js";
import { openScored, readScored } from "../../files/scored.js";
import { isSavedRun, readRun } from "../../files/stored.js";
import { ANSWERED_BY } from "../../records/label.js";
import type { Run } from "../../records/run.js";
import { runOfRecords } from "../../records/to-run.js";
import { hasAnswers, readRecords } from "../../sources/score-output.js";
import { type Input, openInput } from "../../tables/input.js";
import type { TableOptions } from "../../tables/table.js";
import { type ReportFlags, showReport } from "../show-report.js";
import { sayWarnings } from "../terminal.js";

export async function run(file: string, flags: ReportFlags & TableOptions & { output?: string }): Promise<void> {
  const input = await openInput(file);
  const isRun = await isSavedRun(input);
  if (isRun && flags.groupBy)
    throw inputError("A saved run has no columns left to group by. Give --group-by to eval: its calls are cached.");
  const [run, labelled] = isRun ? [await readRun(input)] : await runsOfTable(input, flags);
  await showReport(isRun ? run : { ...run, source: basename(input.name) }, flags, flags.output, [file], labelled);
}

/** Of a review's output, only the drawn rows measure the model. A second run then holds all of its labels. */
async function runsOfTable(input: Input, flags: ReportFlags & TableOptions): Promise<[Run, Run?]> {
  const table = await openScored(input, flags);
  if (!hasAnswers(table) && !table.columns.includes(ANSWERED_BY)) return [await readScored(table, flags.groupBy)];
  const records = await readRecords(input, flags);
  const run = await runOfRecords(records);
  sayWarnings(run.warnings?.filter(({ code }) => code === "undrawn-rows") ?? []);
  if (!records.some(({ needsDraw }) => needsDraw)) return [run];
  return [run, await runOfRecords(records.map((record) => ({ ...record, needsDraw: false })))];
}
