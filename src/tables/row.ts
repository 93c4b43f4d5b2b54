import { isDeepStrictEqual } from "node:util";
import type { Expected } from "../core/labelled.js";
import type { QuestionInput } from "../core/question-input.js";
import { type JsonObject, own } from "../util/json.js";
import type { Cell, ColumnType } from "./cells.js";

export interface Row {
  /** Where a person finds it: "row 7", "line 7", "item 7". */
  place: string;
  values: JsonObject;
  /** Why it can't be used. The other rows go on. */
  problem?: string;
  /** It has fewer cells than the header, and the rest were taken as empty. */
  isShort?: boolean;
  /** Hand it to the writer with the values, so that they are written back unchanged. */
  source?: Source;
}

/**
 * A JSON line as it is written, or a row of a Parquet file or a sheet: its values, and its place from 0. A sheet's row
 * has the place -1 where no copy could give its cells the same addresses.
 */
export type Source = string | { values: JsonObject; index: number; cells?: Map<string, Cell | undefined> };

export type WrittenRow = Pick<Row, "values" | "source">;

/** Rows on their way out, under their header. */
export interface Written {
  columns: string[];
  rows: WrittenRow[];
}

export interface Rows {
  /** Known in advance for a table with a header. */
  columns?: string[];
  /** People lay out a CSV file or a sheet, and may add rows that are no data. */
  isGrid?: boolean;
  /** How the file stores its columns, where it says. It is complete once the rows have been read through. */
  types?: Map<string, ColumnType>;
  /** The Parquet file that the rows come from. */
  parquet?: ArrayBuffer;
  /** Something among the rows that no cell shows, such as "a picture in row 3". */
  unread?: string;
  rows(): AsyncIterable<Row> | Iterable<Row>;
}

/** The row's place in its file, if its cell in this column is still what was read there. */
export function storedAt({ values, source }: WrittenRow, column: string): number | undefined {
  if (typeof source !== "object" || !Object.hasOwn(source.values, column)) return undefined;
  const [now, then] = [own(values, column), source.values[column]];
  // A blank cell for a label is no change.
  return isDeepStrictEqual(now, then) || (now === "" && then === null) ? source.index : undefined;
}

/** The workbook's cell that a value was read from. */
export function sheetCell({ source }: WrittenRow, column: string): Cell | undefined {
  return typeof source === "object" ? source.cells?.get(column) : undefined;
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
