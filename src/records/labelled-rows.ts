// Rows that a program hands over to be measured. Those that a review returned are cut down to the labels that count.
import { inputError } from "../core/errors.js";
import type { LabelledRow } from "../core/labelled.js";
import type { Warning } from "../core/model.js";
import type { Scored } from "../stats/levels.js";
import type { Json, JsonObject } from "../util/json.js";
import { at, defined } from "../util/lists.js";
import { rowsThatCount } from "./draw.js";
import { ANSWERED_BY, isLabel, type Reviewed, reviewedCells, reviewedIn } from "./label.js";
import { answerPrint } from "./prints.js";
import { type Returned, type Sorted, sortOut, spellsSame } from "./reviewed.js";

/** A row as it is, or as `review` returned it. */
export type OrReviewed<Row> = Omit<Row, "answer"> & Partial<Reviewed> & { modelAnswer?: Json };

type Given = OrReviewed<{ expected?: unknown; correct?: boolean; place?: string; confidence?: number | null }>;

/** Whether a value is the final answer that a review gave this row. */
export function isFinal(value: unknown, { provenance }: Pick<Given, "provenance">): boolean {
  return value !== undefined && (provenance?.final ?? answerPrint(value as Json)) === answerPrint(value as Json);
}

const isChanged = (row: Given) => row.answeredBy !== undefined && !isFinal(row.answer, row);

/**
 * Puts the final answers back where a rescoring wrote over them, and the new ones in `modelAnswer`. A new answer that
 * equals the label shows only by its new confidence, and a label that was mended by hand has none.
 */
export function withFinalsBack<Row extends Given>(rows: readonly Row[]): readonly Row[] {
  const isRerated = ({ provenance, confidence = null }: Row) =>
    provenance?.left !== undefined && provenance.left.confidence !== confidence;
  if (!rows.some((row) => isChanged(row) && isRerated(row))) return rows;
  return rows.map((row) =>
    row.provenance?.left && (isChanged(row) || isRerated(row))
      ? { ...row, answer: row.provenance.left.answer, modelAnswer: row.answer ?? null }
      : row,
  );
}

/** What a review says of each row, in its fields or in the columns of a parsed table. Undefined if it says nothing. */
function returnedRows(given: readonly Given[]): Returned[] | undefined {
  // A program may have moved the final answers to `expected`, and put others in their place.
  const isRewritten = given.some((row) => isChanged(row) && isFinal(row.expected, row));
  const rows = isRewritten ? given : withFinalsBack(given);
  const doubtful = isRewritten ? -1 : rows.findIndex(isChanged);
  if (doubtful >= 0)
    throw inputError(
      `The answer of row ${doubtful + 1} has changed since its review, so labels can't be told from a model's answers. Put a model's new answers in modelAnswer, or review the rows again.`,
    );
  const returned = rows.map((row, index): Returned => {
    const { answeredBy, reviewer, provenance, answer } = row;
    const said = { expected: (row.expected as Json) ?? undefined, verdict: row.correct };
    if (!answeredBy) return { ...reviewedIn(row as JsonObject, `Row ${index + 1}`), ...said, modelAnswer: answer };
    const final = [answer, said.expected].find((value) => isFinal(value, row));
    const isUnread = answeredBy === "model" || answeredBy === "skipped";
    const isModels = isRewritten || (isUnread && row.modelAnswer === undefined);
    return {
      ...said,
      answeredBy: isLabel(answeredBy) && final === undefined ? "skipped" : answeredBy,
      reviewer,
      provenance,
      answer: isRewritten && !isLabel(answeredBy) ? undefined : final,
      modelAnswer: isModels ? answer : row.modelAnswer,
    };
  });
  return returned.some(({ answeredBy }) => answeredBy) ? returned : undefined;
}

function unmarked<Row extends Given>({ answeredBy: _, provenance: __, modelAnswer: ___, ...row }: Row) {
  return Object.fromEntries(Object.entries(row).filter(([name]) => name !== ANSWERED_BY)) as typeof row;
}

/** The rows as a review writes them to a table, with the model's own answer in `answer`. */
export function asTableRows(rows: readonly Given[]): readonly object[] {
  const returned = rows.some(({ answeredBy }) => answeredBy) ? returnedRows(rows) : undefined;
  if (!returned) return rows;
  return returned.map(({ answeredBy = "model", answer = null, reviewer, provenance, modelAnswer }, index) => ({
    ...unmarked(at(rows, index)),
    answer: modelAnswer,
    ...reviewedCells({ answeredBy, answer, reviewer, provenance }),
  }));
}

/** The rows that count, each with its label and the model's answer. Undefined unless a review returned them. */
function counted<Row extends Given>(rows: readonly Row[]) {
  const returned = returnedRows(rows);
  if (!returned) return undefined;
  const all = sortOut(returned).map((sorted, index) => {
    const [row, { modelAnswer }] = [unmarked(at(rows, index)), at(returned, index)];
    return { ...sorted, row, answer: modelAnswer, place: row.place ?? `row ${index + 1}` };
  });
  return rowsThatCount(all);
}

export function labelledRows(rows: readonly OrReviewed<LabelledRow>[]): { rows: LabelledRow[]; warnings: Warning[] } {
  const { records, warnings = [] } = counted(rows) ?? {};
  const kept = records?.map(({ row, answer, place, label, labelledBy }) => {
    const [given, expected] = [answer === null ? "" : answer, label?.expected];
    return defined({
      ...row,
      place,
      answer: given,
      expected,
      labelledBy,
      isSkipped: expected === undefined || undefined,
    });
  });
  return { rows: (kept ?? rows) as LabelledRow[], warnings };
}

/** A row that a review returned needs no `correct`, since its label says that. */
export type ScoredRow = Scored | (OrReviewed<Partial<Scored>> & Pick<Reviewed, "answeredBy">);

export function scoredRows(rows: readonly ScoredRow[]): { rows: (Scored & Sorted)[]; warnings: Warning[] } {
  const { records, warnings = [] } = counted(rows) ?? {};
  const kept = records?.map(({ row, answer, label, labelledBy }) => {
    const correct = label !== undefined && (label.verdict ?? spellsSame(label.expected, answer));
    return { ...row, correct, labelledBy };
  });
  return { rows: (kept ?? [...rows]) as Scored[], warnings };
}
