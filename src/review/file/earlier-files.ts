import { inputError, option } from "../../core/errors.js";
import { isLabelColumn, isVerdictColumn } from "../../records/cells.js";
import { ANSWERED_BY } from "../../records/label.js";
import { openScoreOutput } from "../../sources/score-output.js";
import { findColumn, USUAL_NAMES } from "../../tables/columns.js";
import { type FileOptions, type FileSource, openFile } from "./open.js";

/** A column with one of these names may hold a model's answers, which teach nothing and must never pass for labels. */
const DOUBTFUL = ["answer", "answers"];

/** Opens a review's output, or a table that was labelled elsewhere, which is taken at the user's word. */
export async function openEarlier(path: string, options: FileOptions): Promise<FileSource> {
  const table = await openScoreOutput(path, { ...options, onNotice: undefined });
  const own = { ...options, hasGoal: true, answerColumn: undefined, confidenceColumn: undefined, onNotice: undefined };
  if (table.columns.includes(ANSWERED_BY)) return openFile(path, own);
  const names = USUAL_NAMES.expected.filter((name) => !DOUBTFUL.includes(name));
  const column =
    table.columns.find((name) => isLabelColumn(name) && !isVerdictColumn(name)) ?? findColumn(table, undefined, names);
  if (column === undefined)
    throw inputError(
      `${option("learnFrom")} takes a review's output, or a table with the right answers in a column "expected". ${path} is neither.`,
    );
  options.onNotice?.(`The column "${column}" of ${path} is taken for people's labels.`);
  const source = await openFile(path, { ...own, answerColumn: column });
  for (const item of source.items)
    if (item.answer !== null)
      Object.assign(item, { answer: null, reviewed: { answer: item.answer, answeredBy: "person" } });
  return source;
}
