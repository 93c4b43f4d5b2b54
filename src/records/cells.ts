// What a row of a table holds of a record, besides its question.

import { verdictOf } from "../core/labelled.js";
import { canonicalJson, display, isObject, type Json, type JsonObject, tryParseJson } from "../util/json.js";
import { fingerprint } from "../util/random.js";
import { parseTrace, type Trace } from "./trace.js";

const RESULT_PARTS = ["answer", "confidence", "decision", "error", "fields", "claims", "trace"];
const VERDICT_COLUMN = /^(?:is[ _]?)?correct$/i;

/** A row as a table has it: a JSON line's `howsure` object becomes the columns `howsure_answer` and so on. */
export function flattened({ howsure, ...values }: JsonObject): JsonObject {
  if (!isObject(howsure)) return values;
  const parts = RESULT_PARTS.filter((part) => part !== "claims" || howsure.claims);
  return { ...values, ...Object.fromEntries(parts.map((part) => [`howsure_${part}`, howsure[part] ?? null])) };
}

const textOf = (value: Json | undefined) => (value == null ? "" : display(value).trim());

export function traceIn(row: JsonObject): Trace | undefined {
  return parseTrace(textOf(row.howsure_trace));
}

export function isVerdictColumn(name: string): boolean {
  return VERDICT_COLUMN.test(name.trim());
}

export function isLabelColumn(name: string): boolean {
  return isVerdictColumn(name) || name.trim().toLowerCase() === "expected";
}

/** A hash of what the row's columns of labels hold. Undefined if they are empty. */
export function labelsPrint(row: JsonObject): string | undefined {
  const labels = Object.entries(row).flatMap(([name, value]) => (isLabelColumn(name) && textOf(value)) || []);
  return labels.length > 0 ? shortPrint(labels.map(asSaved)) : undefined;
}

export function hasVerdict(row: JsonObject): boolean {
  return Object.entries(row).some(([name, value]) => isVerdictColumn(name) && textOf(value) !== "");
}

/** A hash of an answer that stays the same when a spreadsheet saves its cell. */
export function answerPrint(answer: Json | undefined): string {
  return shortPrint(asSaved(textOf(answer)));
}

const shortPrint = (value: unknown) => fingerprint(value).slice(0, 6);

/** A spreadsheet respells booleans, rounds fractions, and changes line endings. It may drop the mark before a formula. */
function asSaved(cell: string): string {
  const text = cell.replace(/^'(?=\s*[=+\-@＝＋－＠])/, "").replace(/\s+/g, " ");
  if (/^\p{L}{4,}$/u.test(text) && verdictOf(text) !== undefined) return String(verdictOf(text));
  const number = /^[-+]?[\d.,]+(?:e[-+]?\d+)?$/i.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
  if (Number.isFinite(number)) return Number.isInteger(number) ? String(number) : number.toPrecision(6);
  // A parse that fails is slow, and most cells are plain words.
  return canonicalJson((/^[[{"\d-]/.test(text) ? tryParseJson(text) : undefined) ?? text);
}
