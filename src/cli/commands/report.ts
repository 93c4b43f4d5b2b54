import { basename } from "node:path";
import { inputError } from "../../core/errors.js";
import { openInput } from "../../files/input.js";
import { openScored, readScored } from "../../files/scored.js";
import { isSavedRun, readRun } from "../../files/stored.js";
import type { TableOptions } from "../../files/table.js";
import { type ReportFlags, showReport } from "../show-report.js";

export async function run(file: string, flags: ReportFlags & TableOptions & { output?: string }): Promise<void> {
  const input = await openInput(file);
  const isRun = await isSavedRun(input);
  if (isRun && flags.groupBy)
    throw inputError("A saved run has no columns left to group by. Give --group-by to eval: its calls are cached.");
  const run = isRun
    ? await readRun(input)
    : { ...(await readScored(await openScored(input, flags), flags.groupBy)), source: basename(input.name) };
  await showReport(run, flags, flags.output, [file]);
}
