// A review's output as a table: which of its columns are the model's, and what each row says.

import { inputError } from "../core/errors.js";
import { verdictOf } from "../core/labelled.js";
import { flattened, isVerdictColumn, labelsPrint, traceIn } from "../records/cells.js";
import { ANSWERED_BY, FINAL_ANSWER, reviewedIn } from "../records/label.js";
import { holdsCorrections, type Returned, type Sorted, sortOut, spellsSame, witnesses } from "../records/reviewed.js";
import { findColumn } from "../tables/columns.js";
import { parseCell } from "../tables/python.js";
import type { Table } from "../tables/table.js";
import { cellText, type Json, type JsonObject, own } from "../util/json.js";
import { maxBy, mean } from "../util/lists.js";
import { CORRECT } from "./scored.js";

export interface ReviewedTable {
  /** The column whose answers were reviewed. */
  answerColumn?: string;
  /** Where nothing else says what the answers are: lists or objects, or labels, which are all that a review respells or learns. */
  kind?: "documents" | "labels";
  /** The answers to test. Absent if no column holds any. */
  modelAnswers?: Json[];
  finalAnswers: Json[];
  hasDraw: boolean;
  /** Each row's label, given the column that is said to hold right answers. */
  sorted(expectedColumn?: string): Sorted[];
}

type Read = Returned & { values: JsonObject };

/** Where a review found the model's answers, for an output that doesn't say. */
const ANSWERS = ["answer", "prediction", "predicted", "response", "output"];

const cellOf = ({ values }: Pick<Read, "values">, column?: string) =>
  column !== undefined && cellText(own(values, column)) ? own(values, column) : undefined;

/** Undefined for any other table. `givenColumn` holds answers that are to be tested in place of the reviewed ones. */
export async function readReviewed(table: Table, givenColumn?: string): Promise<ReviewedTable | undefined> {
  if (!table.columns.includes(ANSWERED_BY)) return undefined;
  const rows = await rowsOf(table);
  if (!rows.some(({ answeredBy }) => answeredBy)) return undefined;
  const named = rows.map(({ provenance }) => provenance?.column).find((one) => one && one !== FINAL_ANSWER);
  const scored = rows.some(({ values }) => "howsure_answer" in values) ? "howsure_answer" : undefined;
  const usual = ANSWERS.flatMap((name) => findColumn(table, undefined, [name]) ?? []);
  const reviewed = named ?? scored ?? usual[0] ?? likestColumn(table, rows);
  if (givenColumn !== undefined && isCorrected(rows, givenColumn))
    throw inputError(
      `"${givenColumn}" in ${table.name} holds the reviewer's corrections, so it can't be tested against their labels. Use the model's own answers.`,
    );
  const unscored = table.columns.find((column) => column === (named ?? usual[0]) && !isCorrected(rows, column));
  const tested = givenColumn ?? scored ?? unscored;
  const isModels = (column?: string) =>
    column === reviewed ||
    column?.startsWith("howsure") ||
    rows.every((row) => !row.isFilled && spellsSame(cellOf(row, column), cellOf(row, reviewed)));
  const holding = (column?: string): Returned[] =>
    rows.map((row) => ({
      ...row,
      expected: cellOf(row, column),
      modelAnswer: cellOf(row, tested),
      verdict: isVerdictColumn(column ?? "") ? undefined : row.verdict,
    }));
  return {
    answerColumn: reviewed,
    kind: kindOf(rows, tested),
    modelAnswers: tested === undefined ? undefined : rows.map((row) => cellOf(row, tested) ?? null),
    finalAnswers: rows.map(({ answer = null, answeredBy }) => (answeredBy === "skipped" ? null : answer)),
    hasDraw: rows.some(({ provenance }) => provenance?.draw),
    sorted: (column) => sortOut(holding(isModels(column) ? undefined : column)),
  };
}

function kindOf(rows: Read[], column?: string): ReviewedTable["kind"] {
  const isDocument = (cell?: Json) => typeof (typeof cell === "string" ? parseCell(cell) : cell) === "object";
  if (rows.filter((row) => isDocument(cellOf(row, column))).length * 2 > rows.length) return "documents";
  const isRespelled = ({ answeredBy, provenance }: Read) =>
    answeredBy === "model" && provenance?.judged && provenance.judged !== provenance.final;
  const isLearned = ({ answeredBy }: Read) => answeredBy === "learned";
  return rows.some(column === undefined ? isLearned : isRespelled) ? "labels" : undefined;
}

async function rowsOf(table: Table): Promise<Read[]> {
  const [rows, correct] = [[] as Read[], findColumn(table, undefined, CORRECT)];
  for await (const row of table.rows()) {
    const [values, place] = [flattened(row.values), `${table.name}, ${row.place}`];
    const trace = traceIn(values);
    rows.push({
      ...reviewedIn(values, place),
      values,
      answer: cellOf({ values }, FINAL_ANSWER),
      verdict: trace?.staleVerdict ? undefined : verdictOf(cellText(cellOf({ values }, correct))),
      sampled: trace?.draw,
      isFilled: trace?.draw && labelsPrint(values) !== trace.labels,
    });
  }
  return rows;
}

/** Final answers may have been mended by hand, so the model's column need not equal them everywhere. */
function likestColumn({ columns }: Table, rows: Read[]): string | undefined {
  const kept = witnesses(rows);
  const likeness = (column: string) => mean(kept.map((row) => +spellsSame(cellOf(row, column), row.answer)));
  const likest = maxBy(
    columns.filter((column) => !column.startsWith("howsure")),
    likeness,
  );
  return likest !== undefined && likeness(likest) > 0.5 ? likest : undefined;
}

function isCorrected(rows: Read[], column?: string): boolean {
  return column === FINAL_ANSWER || holdsCorrections(rows.map((row) => ({ ...row, modelAnswer: cellOf(row, column) })));
}
