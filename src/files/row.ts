import type { JsonObject } from "../core/json.js";
import type { Expected } from "../core/labelled.js";
import type { QuestionInput } from "../core/question-input.js";

export interface Row {
  /** Where a person finds it: "row 7", "line 7", "item 7". */
  place: string;
  values: JsonObject;
  /** Why it can't be used. The other rows go on. */
  problem?: string;
  /** It has fewer cells than the header, and the rest were taken as empty. */
  isShort?: boolean;
  /** The line as written, for JSON Lines, so that it can be written back unchanged. */
  source?: string;
}

export interface Rows {
  /** Known in advance for a table with a header. */
  columns?: string[];
  rows(): AsyncIterable<Row> | Iterable<Row>;
}

export function dateText(date: Date): string {
  return date.toISOString().replace("T00:00:00.000Z", "");
}

/** The line that opens or closes a block of Markdown, which comes along when a table is copied from a chat. */
export function isFence(line: string): boolean {
  return /^```\w*$/.test(line.trim());
}

/** " Question ", "question" and "QUESTION" are one name, as are "Option A" and "option_a". */
export function columnKey(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");
}

/** A row as a question. */
export interface Item {
  input: QuestionInput;
  /** Set by a benchmark's own shape. */
  expected?: Expected;
  /** The choices by position, with their gaps, which is what a key such as "D" counts. */
  positions?: string[];
}
