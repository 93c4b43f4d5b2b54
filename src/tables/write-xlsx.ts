import { type MergeRange, type WriteSheet, writeXlsx, type Cell as XlsxCell } from "hucre/xlsx";
import { cellOf, type Json, own } from "../util/json.js";
import { asKind, type Cell, type ColumnType } from "./cells.js";
import { type Rows, sheetCell, storedAt, type Written } from "./row.js";

type NewCell = Partial<XlsxCell>;

/** Excel has no dates before this one, or takes 1900 for a leap year. */
const FIRST_DATE = Date.UTC(1900, 2, 1);
/** What XML can't hold, and text that looks like the format's escape for that. */
const NEEDS_ESCAPE = /[^\P{Cc}\t\n]|[\uFDD0-\uFDEF\uFFFD-\uFFFF]|_(?=x[\dA-Fa-f]{4}_)/gu;

export function xlsxBytes(table: Written, others: (Written & { name: string })[], from?: Rows): Promise<Uint8Array> {
  const sheets = [sheetOf("Sheet1", table, from)];
  for (const other of others) {
    // Excel limits the length and the characters of a sheet's name, and ignores its case.
    const name = other.name.replace(/[[\]:*?/\\'\p{Cc}]/gu, "_").slice(0, 26);
    const isTaken = ["history", ...sheets.map((sheet) => sheet.name.toLowerCase())].includes(name.toLowerCase());
    sheets.push(sheetOf(isTaken ? `${name} ${sheets.length + 1}` : name, other));
  }
  return writeXlsx({ sheets });
}

function sheetOf(name: string, { columns, rows }: Written, from?: Rows): WriteSheet {
  const cells = new Map(columns.map((column, place) => [`0,${place}`, textCell(column)]));
  const merged = new Map<MergeRange, [number, number][]>();
  const isInPlace = rows.every(({ source }, index) => typeof source === "object" && source.index === index);
  for (const [index, row] of rows.entries())
    for (const [place, column] of columns.entries()) {
      const stored = storedAt(row, column) === undefined ? undefined : sheetCell(row, column);
      const value = own(row.values, column) ?? null;
      const cell = stored ? asBefore(stored, isInPlace) : toCell(value, from?.types?.get(column));
      cells.set(`${index + 1},${place}`, cell);
      if (stored?.merge && !merged.has(stored.merge)) merged.set(stored.merge, []);
      if (stored?.merge) merged.get(stored.merge)?.push([index + 1, place]);
    }
  // Cells are merged again where they still make a block. Apart, as in a sample, each keeps the value.
  const merges = [...merged.values()].flatMap((places) => {
    const [[startRow, startCol] = [0, 0], [endRow, endCol] = [0, 0]] = [places[0], places.at(-1)];
    if (places.length < 2 || places.length !== (endRow - startRow + 1) * (endCol - startCol + 1)) return [];
    for (const place of places.slice(1)) cells.delete(String(place));
    return { startRow, startCol, endRow, endCol };
  });
  return { name, rows: [], cells, merges, freezePane: { rows: 1 } };
}

/** A formula's references would point elsewhere once rows have moved, so there it is kept as text. */
function asBefore({ value, style, link, formula }: Cell, isInPlace: boolean): NewCell {
  if (formula) return isInPlace ? { formula, style } : textCell(`=${formula}`);
  const hyperlink = link ? { target: link, location: link.startsWith("#") ? link.slice(1) : undefined } : undefined;
  return { value: typeof value === "string" ? escaped(value) : value, style, hyperlink };
}

/** Whatever Excel would round stays text: it keeps 15 digits of an integer, and whole seconds of a time. */
function toCell(value: Json, type?: ColumnType): NewCell {
  const typed = asKind(value, type?.kind);
  if (typeof typed === "boolean") return { value: typed };
  if (typeof typed === "number" && !(Number.isInteger(typed) && Math.abs(typed) >= 1e15)) return { value: typed };
  if (typed instanceof Date && typed.getTime() >= FIRST_DATE && typed.getUTCMilliseconds() === 0)
    return { value: typed, style: { numFmt: cellOf(value).includes("T") ? "yyyy-mm-dd hh:mm:ss" : "yyyy-mm-dd" } };
  return cellOf(value) === "" ? {} : textCell(cellOf(value));
}

/** The format "@" keeps 007 or a formula as text when its cell is edited. Excel shows long text in it as ####. */
function textCell(text: string): NewCell {
  return { value: escaped(text), style: text.length < 256 ? { numFmt: "@" } : undefined };
}

function escaped(text: string): string {
  return text.replace(NEEDS_ESCAPE, (mark) => `_x${mark.charCodeAt(0).toString(16).padStart(4, "0")}_`);
}
