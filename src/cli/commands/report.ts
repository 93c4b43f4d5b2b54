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
  const run = isRun ? await readRun(input) : { ...(await runOfTable(input, flags)), source: basename(input.name) };
  await showReport(run, flags, flags.output, [file]);
}

async function runOfTable(input: Input, flags: ReportFlags & TableOptions): Promise<Run> {
  const table = await openScored(input, flags);
  if (!hasAnswers(table) && !table.columns.includes(ANSWERED_BY)) return readScored(table, flags.groupBy);
  const run = await runOfRecords(await readRecords(input, flags));
  sayWarnings(run.warnings?.filter(({ code }) => code === "undrawn-rows") ?? []);
  return run;
}
