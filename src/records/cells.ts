// What a row of a table holds of a record, besides its question.

import { cellText, isObject, type JsonObject } from "../util/json.js";
import { asSaved, shortPrint } from "./prints.js";
import { parseTrace, type Trace } from "./trace.js";

const RESULT_PARTS = ["answer", "confidence", "decision", "error", "fields", "claims", "trace"];
const VERDICT_COLUMN = /^(?:is[ _]?)?correct$/i;

/** A row as a table has it: a JSON line's `howsure` object becomes the columns `howsure_answer` and so on. */
export function flattened({ howsure, ...values }: JsonObject): JsonObject {
  if (!isObject(howsure)) return values;
  const parts = RESULT_PARTS.filter((part) => part !== "claims" || howsure.claims);
  return { ...values, ...Object.fromEntries(parts.map((part) => [`howsure_${part}`, howsure[part] ?? null])) };
}

export function traceIn(row: JsonObject): Trace | undefined {
  return parseTrace(cellText(row.howsure_trace));
}

export function isVerdictColumn(name: string): boolean {
  return VERDICT_COLUMN.test(name.trim());
}

export function isLabelColumn(name: string): boolean {
  return isVerdictColumn(name) || name.trim().toLowerCase() === "expected";
}

/** A hash of what the row's columns of labels hold. Undefined if they are empty. */
export function labelsPrint(row: JsonObject): string | undefined {
  const labels = Object.entries(row).flatMap(([name, value]) => (isLabelColumn(name) && cellText(value)) || []);
  return labels.length > 0 ? shortPrint(labels.map(asSaved)) : undefined;
}

export function hasVerdict(row: JsonObject): boolean {
  return Object.entries(row).some(([name, value]) => isVerdictColumn(name) && cellText(value) !== "");
}
