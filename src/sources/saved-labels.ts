// The labels that a file holds, so that no command writes over their only copy.
import { statSync } from "node:fs";
import { HowsureError, inputError } from "../core/errors.js";
import { answerPrint, isLabelColumn, labelsPrint } from "../records/cells.js";
import { counted } from "../util/format.js";
import { openScoreOutput, type TracedRow, tracedRows } from "./score-output.js";

/** `isLabelled` if a person has labelled it since its file was written. */
export type SavedRow = TracedRow & { isLabelled: boolean };

/** The rows of a file, if it is a table that can hold labels. */
export async function savedRows(path: string | undefined): Promise<SavedRow[]> {
  if (path === undefined || !statSync(path, { throwIfNoEntry: false })?.isFile()) return [];
  const table = await openScoreOutput(path, {}).catch((error) => {
    if (!(error instanceof HowsureError)) throw error;
  });
  if (!table?.columns.some(isLabelColumn)) return [];
  const rows: SavedRow[] = [];
  for await (const row of tracedRows(table)) {
    const { values, trace } = row;
    const labels = labelsPrint(values);
    const isCorrected = trace?.answer !== undefined && trace.answer !== answerPrint(values.howsure_answer);
    rows.push({ ...row, isLabelled: isCorrected || (labels !== undefined && labels !== trace?.labels) });
  }
  return rows;
}

/** Refuses to replace a file whose labels exist nowhere else. `input` is the file that the command reads. */
export async function refuseToLoseLabels(path: string, input?: string): Promise<void> {
  const labelled = (await savedRows(path)).filter(({ isLabelled }) => isLabelled);
  const source = labelled.length > 0 ? await savedRows(input) : [];
  const columns = Object.keys(source[0]?.values ?? {}).filter((name) => !name.startsWith("howsure"));
  const keyOf = ({ values }: SavedRow) =>
    columns.map((name) => answerPrint(values[name])).join("") + labelsPrint(values);
  const inInput = new Set(source.map(keyOf));
  const lost = labelled.filter((row) => !inInput.has(keyOf(row))).length;
  if (lost > 0)
    throw inputError(`${path} holds labels on ${counted(lost, "row")}, which would be lost. Give -o another name.`);
}
