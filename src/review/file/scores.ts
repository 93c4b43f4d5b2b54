import { toConfidence } from "../../files/scored.js";
import { findColumn } from "../../tables/columns.js";
import { cellText, type Json } from "../../util/json.js";
import type { Cells } from "./columns.js";

/** A percentage, a share with a comma, or any other number. */
export function scoreIn(cell: Json): number | undefined {
  const text = cellText(cell);
  return [toConfidence(text), text ? Number(text) : Number.NaN].find(Number.isFinite);
}

export interface Columns {
  answerColumn?: string;
  confidenceColumn?: string;
  /** It holds each row's score for the label that is sought. */
  scoreColumn?: string;
}

/** Where one label is sought, a column of numbers in the place of the answers, or beside them, is its score. */
export function withScores(name: string, cells: Cells, found: Columns, sought?: string): Columns {
  const { answerColumn, confidenceColumn } = found;
  if (sought === undefined) return found;
  const scoresIn = (column = "") => (cells.get(column) ?? []).filter((cell) => cellText(cell)).map(scoreIn);
  const answers = scoresIn(answerColumn);
  if (answers.every((one) => one !== undefined) && answers.some((one) => !Number.isInteger(one)))
    return { scoreColumn: answerColumn };
  if (confidenceColumn !== undefined) return answerColumn === undefined ? { scoreColumn: confidenceColumn } : found;
  const names = ["score", "probability", "prob", `${sought} score`, `${sought} probability`, `p ${sought}`];
  const scoreColumn = findColumn({ name, columns: [...cells.keys()] }, undefined, names);
  const isScore = (one?: number) => one !== undefined && (answerColumn === undefined || (one >= 0 && one <= 1));
  return scoresIn(scoreColumn).every(isScore) ? { answerColumn, scoreColumn } : found;
}
