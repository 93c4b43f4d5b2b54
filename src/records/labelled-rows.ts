// Rows that a program hands over to be measured. Those that a review returned are cut down to the labels that count.
import type { LabelledRow } from "../core/labelled.js";
import type { Warning } from "../core/model.js";
import type { Scored } from "../stats/levels.js";
import type { Json } from "../util/json.js";
import { at, defined } from "../util/lists.js";
import { answerPrint } from "./cells.js";
import { rowsThatCount } from "./draw.js";
import { isLabel, type Reviewed } from "./label.js";
import { type Returned, type Sorted, sortOut, spellsSame } from "./reviewed.js";

/** A row as it is, or as `review` returned it. */
export type OrReviewed<Row> = Omit<Row, "answer"> & Partial<Reviewed> & { modelAnswer?: Json };

type Given = OrReviewed<{ expected?: unknown; correct?: boolean; place?: string }>;

/** The rows that count, each with its label and the model's answer. Undefined unless a review returned them. */
function counted<Row extends Given>(rows: readonly Row[]) {
  if (!rows.some(({ answeredBy }) => answeredBy)) return undefined;
  const isFinal = (value: unknown, { provenance }: Given) =>
    value !== undefined && (provenance?.final ?? answerPrint(value as Json)) === answerPrint(value as Json);
  // A program may have put other answers in the place of the final ones.
  const isRewritten = rows.some((row) => !isFinal(row.answer, row));
  const returned = rows.map((row): Returned => {
    const { answeredBy, reviewer, provenance, answer, expected, correct } = row;
    const final = [answer, expected as Json].find((value) => isFinal(value, row));
    return {
      answeredBy: isLabel(answeredBy) && final === undefined ? "skipped" : answeredBy,
      reviewer,
      provenance,
      answer: isRewritten && !isLabel(answeredBy) ? undefined : final,
      modelAnswer: isRewritten || answeredBy === "model" || answeredBy === "skipped" ? answer : row.modelAnswer,
      expected: (expected as Json) ?? undefined,
      verdict: correct,
    };
  });
  const all = sortOut(returned).map((sorted, index) => {
    const { answeredBy: _, provenance: __, modelAnswer: ___, ...row } = at(rows, index);
    return { ...sorted, row, answer: at(returned, index).modelAnswer, place: row.place ?? `row ${index + 1}` };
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
