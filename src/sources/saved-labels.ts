// The labels that a file holds, so that no command writes over their only copy.
import { statSync } from "node:fs";
import { ifRefused, inputError } from "../core/errors.js";
import { isLabelColumn, labelsPrint } from "../records/cells.js";
import { ANSWERED_BY, isLabel, reviewedIn } from "../records/label.js";
import { answerPrint } from "../records/prints.js";
import { isStoreFile } from "../traffic/store-file.js";
import { counted } from "../util/format.js";
import { openScoreOutput, type TracedRow, tracedRows } from "./score-output.js";

/** `isLabelled` if a person has labelled it since its file was written. `final` is the print of a review's label, or of an answer mended by hand. */
export type SavedRow = TracedRow & { isLabelled: boolean; final?: string };

/** The rows of a file, if it is a table that can hold labels. */
async function rowsOf(path: string | undefined): Promise<SavedRow[]> {
  if (path === undefined || !statSync(path, { throwIfNoEntry: false })?.isFile() || isStoreFile(path)) return [];
  const open = (encoding?: string) => openScoreOutput(path, { encoding }).catch(ifRefused);
  // A spreadsheet may have saved it in a code page. Any one will do to find the labels.
  const table = (await open()) ?? (await open("windows-1252"));
  if (!table?.columns.some((name) => isLabelColumn(name) || name === ANSWERED_BY)) return [];
  const rows: SavedRow[] = [];
  for await (const row of tracedRows(table)) {
    const { values, trace } = row;
    const labels = labelsPrint(values);
    const isCorrected = trace?.answer !== undefined && trace.answer !== answerPrint(values.howsure_answer);
    const { answer, answeredBy, provenance } = reviewedIn(values, `${path}, ${row.place}`) ?? {};
    const print = answerPrint(answer);
    const final = isLabel(answeredBy) || print !== (provenance?.final ?? print) ? print : undefined;
    rows.push({ ...row, isLabelled: isCorrected || (labels !== undefined && labels !== trace?.labels), final });
  }
  return rows;
}

/** The rows of a file that is to be replaced, and those of them whose labels `input` doesn't hold too. */
async function atStake(path: string | undefined, input?: string) {
  if (path !== undefined && isStoreFile(path)) throw inputError(`${path} is a database. Give -o another name.`);
  const rows = await rowsOf(path);
  const labelled = rows.filter(({ isLabelled, final }) => isLabelled || final);
  const source = labelled.length > 0 ? await rowsOf(input) : [];
  const columns = Object.keys(source[0]?.values ?? {}).filter((name) => !name.startsWith("howsure"));
  const keyOf = ({ values, final }: SavedRow) =>
    columns.map((name) => answerPrint(values[name])).join("") + labelsPrint(values) + final;
  const inInput = new Set(source.map(keyOf));
  return { rows, onlyHere: labelled.filter((row) => !inInput.has(keyOf(row))) };
}

function refuse(path: string | undefined, { length }: SavedRow[]): void {
  if (length > 0)
    throw inputError(`${path} holds labels on ${counted(length, "row")}, which would be lost. Give -o another name.`);
}

/** The rows of an earlier sample of `input`, whose labels a new draw must keep. A review's output is no such sample. */
export async function savedRows(path: string | undefined, input?: string): Promise<SavedRow[]> {
  const { rows, onlyHere } = await atStake(path, input);
  const reviewed = new Set(onlyHere.filter(({ final }) => final));
  refuse(
    path,
    [...reviewed].filter(({ trace }) => !trace?.draw),
  );
  return rows.map((row) => (reviewed.has(row) ? { ...row, isLabelled: true } : row));
}

/** Refuses to replace a file whose labels exist nowhere else. `input` is the file that the command reads. */
export async function refuseToLoseLabels(path: string, input?: string): Promise<void> {
  refuse(path, (await atStake(path, input)).onlyHere);
}
