import writeWorkbook, { type Cell } from "write-excel-file/node";
import type { Json } from "../util/json.js";
import { asKind, type ColumnType, cellOf } from "./cells.js";

/** Excel has no dates before this one, or takes 1900 for a leap year. */
const FIRST_DATE = Date.UTC(1900, 2, 1);
/** What XML can't hold or the library would drop, and text that looks like the format's escape for those. */
const NEEDS_ESCAPE = /[^\P{Cc}\t\n]|[\uFDD0-\uFDEF\uFFFD-\uFFFF]|_(?=x[\dA-Fa-f]{4}_)/gu;

export function xlsxBytes(columns: string[], grid: Json[][], types: (ColumnType | undefined)[]): Promise<Uint8Array> {
  const rows = grid.map((cells) => cells.map((value, index) => toCell(asKind(value, types[index]?.kind), value)));
  return writeWorkbook([columns.map(textCell), ...rows], { stickyRowsCount: 1 }).toBuffer();
}

/** Whatever Excel would round stays text: it keeps 15 digits of an integer, and whole seconds of a time. */
function toCell(typed: Json | Date, value: Json): Cell {
  if (typeof typed === "boolean") return typed;
  if (typeof typed === "number" && !(Number.isInteger(typed) && Math.abs(typed) >= 1e15)) return typed;
  if (typed instanceof Date && typed.getTime() >= FIRST_DATE && typed.getUTCMilliseconds() === 0)
    return { value: typed, format: cellOf(value).includes("T") ? "yyyy-mm-dd hh:mm:ss" : "yyyy-mm-dd" };
  return cellOf(value) === "" ? null : textCell(cellOf(value));
}

/** The format "@" keeps 007 or a formula as text when its cell is edited. Excel shows long text in it as ####. */
function textCell(text: string): Cell {
  const value = text.replace(NEEDS_ESCAPE, (mark) => `_x${mark.charCodeAt(0).toString(16).padStart(4, "0")}_`);
  return { value, type: String, format: text.length < 256 ? "@" : undefined };
}
