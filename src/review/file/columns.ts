import { inputError, option } from "../../core/errors.js";
import { toConfidence } from "../../files/scored.js";
import { flattened } from "../../records/cells.js";
import { cellText } from "../../tables/cells.js";
import { findColumn } from "../../tables/columns.js";
import type { Table } from "../../tables/table.js";
import { counted } from "../../util/format.js";
import type { Json } from "../../util/json.js";

/** The columns that a review adds. */
export const FINAL_ANSWER = "howsure_final_answer";
export const ANSWERED_BY = "howsure_answered_by";

const ANSWERS = [FINAL_ANSWER, "howsure_answer", "answer", "prediction", "predicted", "response", "output", "label"];

/** The table's columns, with a JSON line's `howsure` object as the columns that it stands for. */
export function flatColumns({ columns }: Table, hasClaims: boolean): string[] {
  const blank = Object.fromEntries(columns.map((name) => [name, name === "howsure" ? { claims: hasClaims } : null]));
  return Object.keys(flattened(blank));
}

export function answerColumnOf(table: Pick<Table, "name" | "columns">, named?: string): string | undefined {
  if (named !== undefined) return findColumn(table, named);
  const [first, second] = ANSWERS.flatMap((name) => findColumn(table, undefined, [name]) ?? []);
  if (second === undefined || first?.startsWith("howsure")) return first;
  throw inputError(
    `${table.name} has both "${first}" and "${second}". Say which holds the model's answers with ${option("answerColumn")}.`,
  );
}

/** A confidence only orders the rows, so a column that is mostly above 1 is read as percentages, and other cells are left out. */
export function confidencesOf(cells: Json[], onNotice?: (message: string) => void): (number | undefined)[] {
  const numbers = cells.map((cell) => toConfidence(cellText(cell)));
  const scale = numbers.filter((value) => value > 1).length > numbers.filter((value) => value <= 1).length ? 100 : 1;
  const confidences = numbers.map((value) => (value / scale <= 1 ? value / scale : undefined));
  const unread = cells.filter((cell, row) => cellText(cell) && confidences[row] === undefined).length;
  if (unread > 0)
    onNotice?.(`${counted(unread, "confidence is", "confidences are")} no share or percentage, and went unused.`);
  return confidences;
}
