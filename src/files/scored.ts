import { inputError, quote } from "../core/errors.js";
import { verdictOf } from "../core/labelled.js";
import { ANSWERED_BY } from "../records/label.js";
import type { Run } from "../records/run.js";
import { findColumn, USUAL_NAMES } from "../tables/columns.js";
import type { Input } from "../tables/input.js";
import { columnKey } from "../tables/row.js";
import { openTable, type Table, type TableOptions } from "../tables/table.js";
import { cellText, own } from "../util/json.js";

const CONFIDENCE = ["confidence", "howsure_confidence"];
export const CORRECT = ["correct", "is_correct"];

/** It has confidences, and verdicts or a review that says which answers are right. */
export function isScored(table: Table): boolean {
  return [CONFIDENCE, [...CORRECT, ANSWERED_BY]].every((names) => findColumn(table, undefined, names) !== undefined);
}

/** A review's output may have no confidences, and still shows what was corrected. */
export function openScored(input: Input | string, options: TableOptions): Promise<Table> {
  return openTable(input, [...CONFIDENCE, ANSWERED_BY], options);
}

/** A table with `confidence` and `correct`, from any tool, as a run with one method. */
export async function readScored(table: Table, groupBy?: string): Promise<Run> {
  const [confidence, correct] = [CONFIDENCE, CORRECT].map(
    (names) => findColumn(table, undefined, names) ?? findColumn(table, names[0]),
  );
  const question = findColumn(table, undefined, USUAL_NAMES.question);
  const answer = findColumn(table, undefined, ["howsure_answer", "prediction", "predicted", "answer"]);
  const expected = findColumn(
    table,
    undefined,
    USUAL_NAMES.expected.filter((name) => columnKey(name) !== columnKey(answer ?? "")),
  );
  const group = findColumn(table, groupBy);
  const rows: Run["rows"] = [];
  for await (const { values, place, problem } of table.rows()) {
    const cell = (column?: string) => (column === undefined ? undefined : cellText(own(values, column)));
    const refuse = (cause: string) => inputError(`${table.name}, ${place}: ${cause}`);
    if (problem) throw refuse(problem);
    const verdict = toVerdict(cell(correct) ?? "", `${table.name}, ${place}`);
    const row = { place, question: cell(question), expected: cell(expected), group: cell(group) };
    // A blank is no answer, unless a blank is what was wanted.
    if (cell(answer) === "" && !(verdict && row.expected === "")) {
      rows.push({ ...row, outcomes: [[{ answer: null, confidence: 0, correct: false }]] });
      continue;
    }
    const value = toConfidence(cell(confidence) ?? "");
    if (!(value >= 0 && value <= 1))
      throw refuse(
        `the confidence ${quote(cell(confidence))} is not a number from 0 to 1, or a percentage with its % sign.`,
      );
    if (verdict === undefined) throw refuse('"correct" is empty. Write 1 or 0, or true or false.');
    rows.push({ ...row, outcomes: [[{ confidence: value, correct: verdict, answer: cell(answer) }]] });
  }
  return {
    format: "howsure-run",
    version: 1,
    source: table.name,
    methods: [{ name: "confidence", scale: "raw" }],
    rows,
  };
}

/** Undefined for an empty cell. */
export function toVerdict(text: string, place: string): boolean | undefined {
  if (text === "") return undefined;
  const verdict = verdictOf(text);
  if (verdict !== undefined) return verdict;
  throw inputError(`${place}: "correct" is ${quote(text)}. Write 1 or 0, or true or false.`);
}

/** From 0 to 1, a comma can only be a decimal mark. */
export function toConfidence(text: string): number {
  const [, digits, percent] = /^(\d*[.,]?\d+(?:e[-+]?\d+)?)\s*(%?)$/i.exec(text.normalize("NFKC")) ?? [];
  const value = Number(digits?.replace(",", "."));
  return percent ? Number((value / 100).toPrecision(15)) : value;
}
