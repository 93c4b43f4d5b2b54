// Rows that a program hands over to be measured. Those that a review returned are cut down to the labels that count.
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

type Given = OrReviewed<{ expected?: unknown; correct?: boolean; place?: string }>;

/** What a review says of each row, in its fields or in the columns of a parsed table. Undefined if it says nothing. */
function returnedRows(rows: readonly Given[]): Returned[] | undefined {
  const isFinal = (value: unknown, { provenance }: Given) =>
    value !== undefined && (provenance?.final ?? answerPrint(value as Json)) === answerPrint(value as Json);
  // A program may have put other answers in the place of the final ones.
  const isRewritten = rows.some((row) => !isFinal(row.answer, row));
  const returned = rows.map((row, index): Returned => {
    const { answeredBy, reviewer, provenance, answer } = row;
    const said = { expected: (row.expected as Json) ?? undefined, verdict: row.correct };
    if (!answeredBy) return { ...reviewedIn(row as JsonObject, `Row ${index + 1}`), ...said, modelAnswer: answer };
    const final = [answer, said.expected].find((value) => isFinal(value, row));
    const isModels = isRewritten || answeredBy === "model" || answeredBy === "skipped";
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
